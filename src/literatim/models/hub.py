"""The published models that have a name here, each pinned so that it can never change under it."""

from dataclasses import dataclass
from pathlib import Path

from literatim._util.files import cache_folder
from literatim.models.download import download

PPOCR_GRAPH, PPOCR_SETTINGS = "inference.onnx", "inference.yml"


@dataclass(frozen=True)
class Published:
    """Files of a Hugging Face repository. The first holds the weights."""

    repository: str
    revision: str
    sha256: str  # of the first file, or the start of that
    files: tuple[str, ...]

    @property
    def weights(self) -> Path:
        """Where the first file is kept, whether or not it has been downloaded."""
        return cache_folder() / "models" / self.repository.partition("/")[2] / self.files[0]

    @property
    def is_here(self) -> bool:
        return all(self.weights.with_name(file).is_file() for file in self.files)

    def fetch(self, flag: str) -> Path:
        """Download the files that are missing. `flag` is the one that takes a local copy."""
        for file in self.files:
            if not (path := self.weights.with_name(file)).is_file():
                sha256 = self.sha256 if path == self.weights else ""
                download(self.repository, self.revision, path, sha256, flag)
        return self.weights


def _paddle(name: str, revision: str, sha256: str) -> Published:
    return Published(f"PaddlePaddle/{name}", revision, sha256, (PPOCR_GRAPH, PPOCR_SETTINGS))


RECOGNISERS = {
    "parseq": Published(
        "baudm/parseq-small",
        "a1526c3d63740e460153987f9aaf6b86aa199dc1",
        "bb5792a68e367476abca029cbf8699abc805f3d3dc7e57aae45c8ec4f7b7cd00",
        ("pytorch_model.bin",),
    ),
    # No revision of this one is known, so its hash alone pins it.
    "parseq-tiny": Published("baudm/parseq-tiny", "main", "e7a21b54", ("pytorch_model.bin",)),
    "ppocr": _paddle(
        "PP-OCRv6_small_rec_onnx",
        "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    ),
    "ppocr-tiny": _paddle(
        "PP-OCRv6_tiny_rec_onnx",
        "2612ab37152ae0a677521bae4e1e3d4fb4cf7c30",
        "9ef676d6ed3c88256a2d92c640c44f25b0c40947e111b14b8be8f594091563e6",
    ),
    "ppocr-medium": _paddle(
        "PP-OCRv6_medium_rec_onnx",
        "50c7eacafc52fa7bcf4194e8cd08e46f8558504b",
        "9c09abf0957f7968c7586464b7397b84ad2387a0497a351af40e9acc71b673ba",
    ),
    "ppocr-cyrillic": _paddle(
        "cyrillic_PP-OCRv5_mobile_rec_onnx",
        "2cef88145434beb8afa9dd82d77d799eb1ad7b29",
        "5371ee1ddaa7983cc62d0818d99e982b6804638c85e4f960d59a574094e172e5",
    ),
    "ppocr-greek": _paddle(
        "el_PP-OCRv5_mobile_rec_onnx",
        "8152b89d2ee0e1d4c92decab75fe75e5e3d836b6",
        "2acf17fcaea2bc81b878e311e6263b8885f48bb03796f75f9f30ed3242bbaa6d",
    ),
    "ppocr-korean": _paddle(
        "korean_PP-OCRv5_mobile_rec_onnx",
        "5c6f574b8e2230adf4287b33e736d71b9fabd28e",
        "92f0b7785e64fc9090106a241cf4c1eb97472824558272751b88a2a4476d3a08",
    ),
    "ppocr-arabic": _paddle(
        "arabic_PP-OCRv5_mobile_rec_onnx",
        "14aaedcd75825982689ecf5cd64ab33ee083215a",
        "799113ebf267fbe742deb99eb36e8d42c9ddc5291ceacf92add41b4d52a59110",
    ),
    "ppocr-devanagari": _paddle(
        "devanagari_PP-OCRv5_mobile_rec_onnx",
        "251aec19e36739540d35e2cc943f6aa7503b98e5",
        "cb789212ce96c69d3e74728ae4309d179281d68cb3945d0616b67cafab41c986",
    ),
    "ppocr-thai": _paddle(
        "th_PP-OCRv5_mobile_rec_onnx",
        "1d4adbbafb1034a2fd6618498575b81ea7b69f69",
        "27618be66018f8598ac0a526a593f9f1cebf794e7eded93428e8fb016e537f5f",
    ),
    "ppocr-tamil": _paddle(
        "ta_PP-OCRv5_mobile_rec_onnx",
        "0db89798af0d5218fad9ea7ace0557526e9077f1",
        "c6d2b682d2a0ea4cb1fccdba295976f93fd439964d16cdc666cadef531accbee",
    ),
    "ppocr-telugu": _paddle(
        "te_PP-OCRv5_mobile_rec_onnx",
        "f1197c83430241c58c64b0952b3a80366d04eeba",
        "8238bfc46d4cffe720ed6706e3842802467343497428693ff2bfb4e6b3caa36b",
    ),
}
SECOND_MODEL_NAME = DETECTOR_NAME = "ppocr"
DETECTOR_DOWNLOAD = "ppocr-detector"
PUBLISHED = RECOGNISERS | {
    DETECTOR_DOWNLOAD: _paddle(
        "PP-OCRv6_small_det_onnx",
        "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    )
}
