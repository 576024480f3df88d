"""A small vision-language model, as a reader. It needs `pip install transformers torch`.

`literatim audit --python benchmarks.smolvlm:read_word` audits it.
"""

from functools import cache

from PIL import Image, ImageOps

NAME = "HuggingFaceTB/SmolVLM-256M-Instruct"
SIDE = 512  # of the one tile that it is shown


def read_word(image: Image.Image) -> str:
    answer = ask(image, "What word is written in the image? Answer with only that word.", 10)
    return answer.rstrip(".").strip("\"'")


def ask(image: Image.Image, question: str, max_tokens: int) -> str:
    import torch

    processor, model = _loaded()
    rgb = image.convert("RGB")
    tile = ImageOps.pad(rgb, (SIDE, SIDE), color=rgb.getpixel((0, 0)))
    content = [{"type": "image"}, {"type": "text", "text": question}]
    prompt = processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )
    given = processor(text=prompt, images=[tile], do_image_splitting=False, return_tensors="pt")
    with torch.inference_mode():
        made = model.generate(**given.to(model.dtype), max_new_tokens=max_tokens, do_sample=False)
    return processor.decode(made[0, given.input_ids.shape[1] :], skip_special_tokens=True).strip()


@cache
def _loaded() -> tuple:
    from transformers import AutoModelForImageTextToText, AutoProcessor

    model = AutoModelForImageTextToText.from_pretrained(NAME, dtype="bfloat16", use_kernels=False)
    return AutoProcessor.from_pretrained(NAME), model
