"""Fetches the font families of `font_packages.toml`, one folder a family."""

import re
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from literatim.synth.fonts.families import WEB_SUBSETS

# Hairline weights vanish at crop size, and neighbouring weights add little.
_WEB_STYLE = "(300|400|600|700|900)-normal|(400|700)-italic"
_WEB_FACE = re.compile(rf"-(latin|{WEB_SUBSETS})-({_WEB_STYLE})\.woff$")
_SUBSETS_FETCHED = "subsets.txt"  # in a web family's folder; with other contents it is fetched anew
_NOT_TEXT = re.compile(r"math|symbol|arrow|icon|keyboard|initials|_K\b|_I\b", re.IGNORECASE)
_NPM_BATCH = 20
CLIENTS = {"fontsource": "npm", "debian": "apt-get"}


@dataclass(frozen=True)
class Package:
    source: str
    name: str


def missing_packages(folder: Path) -> list[Package]:
    """The listed packages that `folder` does not hold yet."""
    listed = tomllib.loads(Path(__file__).with_name("font_packages.toml").read_text("utf-8"))
    return [
        Package(source, name)
        for source, names in listed.items()
        for name in names.split()
        if not _is_installed(source, folder / name)
    ]


def _is_installed(source: str, family: Path) -> bool:
    if source != "fontsource":
        return family.is_dir()
    fetched = family / _SUBSETS_FETCHED
    return fetched.is_file() and fetched.read_text() == WEB_SUBSETS


def install(packages: list[Package], folder: Path) -> Iterator[tuple[Package, bool]]:
    """Unpack each package's faces into `folder`, and yield whether that worked.

    Packages are downloaded and never run, and nothing outside `folder` changes.
    """
    web = [package for package in packages if package.source == "fontsource"]
    jobs = [web[start : start + _NPM_BATCH] for start in range(0, len(web), _NPM_BATCH)]
    jobs += [[package] for package in packages if package.source == "debian"]
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(4) as pool:
        for results in pool.map(lambda job: _install_job(job, folder), jobs):
            yield from results


def _install_job(job: list[Package], folder: Path) -> list[tuple[Package, bool]]:
    results = []
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        scratch = Path(temporary)
        if not _download(job, scratch):
            if len(job) == 1:
                return [(job[0], False)]
            return [result for package in job for result in _install_job([package], folder)]
        for package in job:
            family = scratch / package.name
            family.mkdir()
            unpack = _unpack_web if package.source == "fontsource" else _unpack_debian
            unpack(scratch, family)
            shutil.rmtree(folder / package.name, ignore_errors=True)
            family.rename(folder / package.name)
            results.append((package, True))
    return results


def _download(job: list[Package], scratch: Path) -> bool:
    client = shutil.which(CLIENTS[job[0].source])
    if client is None:
        return False
    if job[0].source == "fontsource":
        arguments = ["pack", "--ignore-scripts", *(f"@fontsource/{each.name}" for each in job)]
    else:
        arguments = ["download", f"fonts-{job[0].name}"]
    done = subprocess.run([client, *arguments], cwd=scratch, capture_output=True, check=False)
    return done.returncode == 0


def _unpack_web(scratch: Path, family: Path) -> None:
    versioned = re.compile(rf"fontsource-{family.name}-\d+\.\d+\.\d+.*\.tgz")
    with tarfile.open(next(p for p in scratch.iterdir() if versioned.fullmatch(p.name))) as tar:
        for member in tar:
            if _WEB_FACE.search(member.name) and (file := tar.extractfile(member)):
                (family / Path(member.name).name).write_bytes(file.read())
    (family / _SUBSETS_FETCHED).write_text(WEB_SUBSETS)


def _unpack_debian(scratch: Path, family: Path) -> None:
    tree = scratch / "tree"
    subprocess.run(["dpkg-deb", "-x", next(scratch.glob("*.deb")), tree], check=True)
    for path in tree.rglob("*.[ot]tf"):
        if not path.is_symlink() and not _NOT_TEXT.search(path.name):
            shutil.copyfile(path, family / path.name)
