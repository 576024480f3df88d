"""The vocabulary-reliance experiment of Wan et al. (2020). docs/study.md explains it."""
