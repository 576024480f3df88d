"""Fits the weights of page/crop_or_page.py, on training images and on drawn signs and plates."""

import random
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from literatim import Reader
from literatim.data.layouts import find_all
from literatim.imaging.load import load_image
from literatim.imaging.pages import PageImage
from literatim.metrics.regression import logistic_regression
from literatim.options import resolve
from literatim.page.crop_or_page import MIN_PAGE_HEIGHT, crop_features, page_features
from literatim.reader.pipeline import Mode
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.general import Strings
from literatim.synth.strings.words import Words


def main(data: Path, count: int = 150) -> None:
    """`count` scales the number of images of each kind."""
    warnings.simplefilter("ignore")
    pipeline, rng = Reader().engine.pipeline(resolve(), Mode.PAGE), random.Random(0)
    of_crops, of_pages, truth = [], [], []
    for image, is_page in (*_real(data, count, rng), *_drawn(count, rng)):
        if image.height >= MIN_PAGE_HEIGHT:
            [crop] = pipeline.crops.recognise([pipeline.crops.prepare(image)])
            of_crops.append(crop_features(crop))
            of_pages.append(page_features(crop, pipeline.read_page(PageImage(image))))
            truth.append(is_page)
    for name, features in (("CROP", np.array(of_crops)), ("PAGE", np.hstack((of_crops, of_pages)))):
        weights = logistic_regression(features, truth, pull=0.3)
        wrong = ((features @ weights > 0) != truth).sum()
        print(
            f"{name}_WEIGHTS = {tuple(weights.round(2).tolist())}  # {wrong} of {len(truth)} wrong"
        )


def _real(data: Path, count: int, rng: random.Random) -> Iterator[tuple[Image.Image, bool]]:
    """Crops at several sizes, words cut loosely from photos, photos, and parts of receipts."""
    crops = [each for own in find_all([data / "train", data / "loose"]) for each in own]
    for sample in rng.sample(crops, 5 * count):
        yield _resized(load_image(sample.image), 36 * 2 ** rng.triangular(0, 3, 0)), False
    photos, receipts = (
        list(find_all([data / f"pages/train/{name}.parquet"])[0].pages())
        for name in ("totaltext", "receipts")
    )
    for number, photo in enumerate(rng.sample(photos, 4 * count)):
        image, words = load_image(photo.image), [r for r in photo.regions if not r.ignore]
        if number < count / 2 and len(words) > 2:
            yield _resized(image, rng.uniform(200, 500)), True
        elif words:
            polygon = np.array(rng.choice(words).polygon)
            low, high = polygon.min(axis=0), polygon.max(axis=0)
            room = rng.triangular(0, 0.35, 0) * (high - low).min()
            box = *(low - room).clip(0), *np.minimum(high + room, image.size)
            yield _resized(image.crop(box), max(box[3] - box[1], 1) * rng.uniform(1, 2.5)), False
    for receipt in rng.choices(receipts, k=count):
        boxes = sorted((np.array(r.polygon) for r in receipt.regions), key=lambda p: p[0, 1])
        first, image = rng.randrange(len(boxes) - 6), load_image(receipt.image)
        points = np.concatenate(boxes[first : first + rng.randint(4, 12)])
        if np.ptp(points[:, 1]) > 3 * np.ptp(boxes[first][:, 1]):
            yield image.crop((0, points[:, 1].min() - 2, image.width, points[:, 1].max() + 2)), True


def _drawn(count: int, rng: random.Random) -> Iterator[tuple[Image.Image, bool]]:
    """Signs of several lines, which are pages; and plates and lone words, which are crops."""
    fonts, strings = Fonts.for_training(), Strings(Words.western(), 0, rng)

    def phrase() -> str:
        return " ".join(strings.word() for _ in range(rng.randint(1, 4))).capitalize()

    for _ in range(count):
        headline = rng.choice((strings.word().upper(),) * 3 + (phrase(), strings.price()))
        small = [(phrase(), rng.uniform(0.15, 0.5)) for _ in range(rng.choice((1, 1, 2)))]
        stack = [(strings.word().upper(), 1.0) for _ in range(rng.randint(3, 4))]
        if rng.random() < 0.3:  # one letter below the other
            stack = [(letter, 1.0) for letter in strings.plate().replace(" ", "")]
        captions = [(strings.word().upper(), rng.uniform(0.2, 0.35)) for _ in range(2)]
        plate = [captions[0], (strings.plate(), 1.0), captions[1]][rng.randrange(2) :]
        kinds = (
            [(headline, 1.0), *small][:: rng.choice((1, 1, -1))],
            stack,
            plate,
            [(phrase(), 1)],
        )
        for number, rows in enumerate(kinds):
            if face := fonts.pick(rng, "".join(text for text, _ in rows)):
                yield _sign(rows, face.path, rng), number < 2
        word = rng.choice((strings.plate(), strings.word().upper()[:8], strings.word().upper()[:8]))
        rows = [(phrase()[:14], rng.uniform(0.25, 0.4)), (word, 1), (phrase().upper()[:20], 0.2)]
        if face := fonts.pick(rng, "".join(text for text, _ in rows)):  # as in North America
            height = round(rng.uniform(45, 127))
            yield (
                _sign(rows[: rng.choice((2, 3, 3))], face.path, rng).resize((2 * height, height)),
                False,
            )


def _sign(rows: list[tuple[str, float]], font: Path, rng: random.Random) -> Image.Image:
    size, ink, y = rng.uniform(45, 160), Image.new("L", (3600, 2000)), 60
    for text, share in rows:
        y += size * share * rng.uniform(0.85, 1.15)
        ImageDraw.Draw(ink).text((1800, y), text, 255, ImageFont.truetype(font, size * share), "ms")
        y += size * 0.08
    room = size * rng.uniform(0.05, 3 if len(rows) > 4 else 0.3)
    ink = ink.crop(np.add(ink.getbbox(), (-room, -room, room, room)).tolist())
    ground, fill = rng.sample((rng.randint(180, 255), rng.randint(0, 80)), 2)
    sign = ink.point(lambda value: ground + (fill - ground) * value / 255).convert("RGB")
    return sign.filter(ImageFilter.GaussianBlur(rng.uniform(0, 1)))


def _resized(image: Image.Image, height: float) -> Image.Image:
    return image.resize((max(round(image.width * height / image.height), 1), max(round(height), 1)))


if __name__ == "__main__":
    typer.run(main)
