"""Downloads one file from Hugging Face into our own cache: checked, and whole."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

from literatim.errors import ModelError


def download(repository: str, revision: str, path: Path, sha256: str, flag: str) -> None:
    """Fetch the file that `path` is named after. Any number of processes may do so at once.

    `sha256` is the file's hash or its start, and `flag` the one that takes a local copy.
    """
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # which is read on import
    from huggingface_hub import hf_hub_download, hf_hub_url

    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    place: dict[str, Any] = {"revision": revision, "endpoint": endpoint}
    url = hf_hub_url(repository, path.name, **place)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", ".", path.parent) as scratch:
        try:
            fetched = Path(hf_hub_download(repository, path.name, local_dir=scratch, **place))
        except Exception as error:  # its errors, and those of its HTTP client, share no other base
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise ModelError(
                f"{url} could not be downloaded ({cause}). Fetch it elsewhere, and put it in "
                f"{path.parent}, or give its place with {flag}"
            ) from None
        if not (digest := hashlib.sha256(fetched.read_bytes()).hexdigest()).startswith(sha256):
            raise ModelError(
                f"{url} has the SHA-256 {digest}, where {sha256} was expected. To use it "
                f"anyway, fetch it yourself and give its place with {flag}"
            )
        fetched.replace(path)
