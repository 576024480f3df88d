"""`literatim fonts`"""

import typer

from literatim._util.progress import progress
from literatim.cli.console import extra, say


def command() -> None:
    """Download about 490 free font families for the renderer, through npm and apt-get."""
    with extra("synth"):
        from literatim.synth.fonts.families import Fonts, installed_folder
        from literatim.synth.fonts.install import CLIENTS, install, missing_packages

    folder = installed_folder()
    packages = missing_packages(folder)
    failed: dict[str, list[str]] = {}
    with progress("downloading", len(packages)) as update:
        for package, worked in install(packages, folder):
            if not worked:
                failed.setdefault(CLIENTS[package.source], []).append(package.name)
            update(note=package.name)
    for client, names in failed.items():
        say(
            f"error: {len(names)} families, such as {names[0]}, did not come through {client}. "
            "Is it installed, online and up to date? Running this again fetches only those."
        )
    say("checking what each font draws")
    print(f"{Fonts.for_training().describe()}, in {folder}")
    raise typer.Exit(int(bool(failed)))
