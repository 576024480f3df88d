from literatim.cli import main

main()
