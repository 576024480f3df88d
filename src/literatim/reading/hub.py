"""Downloads a published model's file from Hugging Face, into the hub's own cache."""

from pathlib import Path

from literatim.errors import ModelError


def download(repository: str, file: str, flag: str) -> Path:
    """`flag` is the one that takes a local copy."""
    import huggingface_hub

    if isinstance(kept := huggingface_hub.try_to_load_from_cache(repository, file), str):
        return Path(kept)
    try:
        return Path(huggingface_hub.hf_hub_download(repository, file))
    except Exception as error:  # the hub's HTTP library, and so its errors, vary by release
        raise ModelError(
            f"{repository} could not be downloaded ({type(error).__name__}). Fetch "
            f"https://huggingface.co/{repository}/resolve/main/{file} elsewhere, and "
            f"pass that file: {flag} {file}"
        ) from None
