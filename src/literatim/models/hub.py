"""Published models, and their download from Hugging Face into the hub's own cache."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from literatim.errors import ModelError


@dataclass(frozen=True)
class Published:
    """One file of a repository, pinned so that it can never change under its name."""

    repository: str
    file: str
    revision: str
    sha256: str = ""  # its first digits, where no revision is known to pin it by

    def cached(self) -> Path | None:
        """The file, if it has been downloaded before."""
        from huggingface_hub import try_to_load_from_cache

        kept = try_to_load_from_cache(self.repository, self.file, revision=self.revision)
        return Path(kept) if isinstance(kept, str) else None

    def download(self, flag: str) -> Path:
        """Fetch the file unless it is cached. `flag` is the one that takes a local copy."""
        path = self.cached() or self._fetch(flag)
        if self.sha256:
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            if not digest.startswith(self.sha256):
                raise ModelError(
                    f"{self.repository} has the SHA-256 {digest}, where {self.sha256}… was "
                    f"expected. To use it anyway: {flag} {path}"
                )
        return path

    def _fetch(self, flag: str) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.repository, self.file, revision=self.revision))
        except Exception as error:  # the hub's HTTP library, and so its errors, vary by release
            raise ModelError(
                f"{self.repository} could not be downloaded ({type(error).__name__}). Fetch "
                f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{self.file} "
                f"elsewhere, and pass that file: {flag} {self.file}"
            ) from None


RECOGNISERS = {
    "parseq": Published(
        "baudm/parseq-small", "pytorch_model.bin", "a1526c3d63740e460153987f9aaf6b86aa199dc1"
    ),
    "parseq-tiny": Published("baudm/parseq-tiny", "pytorch_model.bin", "main", sha256="e7a21b54"),
}
DETECTOR_NAME = "ppocr"
DETECTOR = Published(
    "PaddlePaddle/PP-OCRv6_small_det_onnx",
    "inference.onnx",
    "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
)
