"""Downloads one file from Hugging Face: with progress and a deadline, checked, and whole."""

import hashlib
import os
import time
from pathlib import Path

from literatim._util.output import write_atomically
from literatim._util.progress import progress
from literatim.errors import ModelError

HUB = "https://huggingface.co"
STALL_SECONDS, MAX_SECONDS = 30.0, 1800.0
_BLOCK = 1 << 18


def download(address: str, path: Path, sha256: str, flag: str) -> None:
    """Fetch the hub's `address` into `path`. Any number of processes may do so at once.

    `sha256` is the file's hash or its start, and `flag` the one that takes a local copy.
    """
    from http.client import HTTPException

    try:
        content = _get(f"{os.environ.get('HF_ENDPOINT', HUB).rstrip('/')}/{address}", path.name)
    except (OSError, HTTPException) as error:
        raise ModelError(
            f"{HUB}/{address} could not be downloaded ({error}). Fetch it elsewhere, and put it in "
            f"{path.parent}, or give its place with {flag}"
        ) from None
    if not (digest := hashlib.sha256(content).hexdigest()).startswith(sha256):
        raise ModelError(
            f"{HUB}/{address} has the SHA-256 {digest}, where {sha256} was expected. To use it "
            f"anyway, fetch it yourself and give its place with {flag}"
        )
    write_atomically(path, content)


def _get(url: str, name: str) -> bytes:
    from urllib.request import urlopen

    if os.environ.get("HF_HUB_OFFLINE", "0").lower() not in ("", "0", "false"):
        raise OSError("HF_HUB_OFFLINE is set")
    end, content = time.monotonic() + MAX_SECONDS, bytearray()
    with urlopen(url, timeout=STALL_SECONDS) as response:
        size = response.length
        with progress(f"downloading {name}", size) as update:
            while block := response.read1(_BLOCK):
                content += block
                update(len(content))
                if time.monotonic() > end:
                    raise TimeoutError(f"it took more than {MAX_SECONDS / 60:g} minutes")
    if size is not None and len(content) != size:
        raise OSError("the connection was cut")
    return bytes(content)
