"""Finds codes with check digits on drawn documents, half of which have a wrong character."""

import io
import random
import string
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import typer
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from stdnum import ean, iban, isbn, iso6346

from benchmarks.common import print_table
from literatim import Reader
from literatim.matching.codes import code_named
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.general import fill

_OTHER_LINES = ("Tel. #### ######", "Order AA-######", "Date ##/##/20##")
_ACCOUNTS = {"DE": "#" * 18, "NL": "AAAA" + "#" * 10, "GB": "AAAA" + "#" * 14, "AT": "#" * 16}
_VIN_CHARACTERS = "ABCDEFGHJKLMNPRSTUVWXYZ" + string.digits


def _iban(rng: random.Random) -> tuple[str, str]:
    country, form = rng.choice(list(_ACCOUNTS.items()))
    account = fill(form, rng)
    code = country + iban.calc_check_digits(f"{country}00{account}") + account
    return code, f"IBAN {rng.choice((code, iban.format(code)))} BIC {fill('AAAAAA#A', rng)}"


def _isbn(rng: random.Random) -> tuple[str, str]:
    code = (body := fill(f"978{rng.choice('013')}########", rng)) + ean.calc_check_digit(body)
    return code, f"ISBN {rng.choice((code, isbn.format(code)))}"


def _ean(rng: random.Random) -> tuple[str, str]:
    code = (body := fill("#" * 12, rng)) + ean.calc_check_digit(body)
    return code, f"EAN {rng.choice((code, f'{code[0]} {code[1:7]} {code[7:]}'))}"


def _container(rng: random.Random) -> tuple[str, str]:
    code = (body := fill("AAA", rng) + "U" + fill("######", rng)) + iso6346.calc_check_digit(body)
    return code, f"{rng.choice((code, f'{code[:4]} {code[4:10]} {code[10]}'))} 22G1"


def _vin(rng: random.Random) -> tuple[str, str]:
    while not code_named("vin").check(code := _vin_like(rng)):
        pass
    return code, f"VIN: {code}"


def _vin_like(rng: random.Random) -> str:
    maker, plant = ("".join(rng.choices(_VIN_CHARACTERS, k=count)) for count in (8, 2))
    return maker + rng.choice("0123456789X") + plant + fill("######", rng)


def _mrz(rng: random.Random) -> tuple[str, str]:
    def checked(field: str) -> str:
        values = (int(character, 36) for character in field.replace("<", "0"))
        return field + str(sum(v * (7, 3, 1)[at % 3] for at, v in enumerate(values)) % 10)

    number, born, ends = (checked(fill(form, rng)) for form in ("AA#######", "######", "######"))
    own = checked("<" * 14)
    last = checked(number + born + ends + own)[-1]
    code = number + fill("AAA", rng) + born + rng.choice("MF") + ends + own + last
    return code, code


_KINDS: dict[str, Callable[[random.Random], tuple[str, str]]] = {
    "iban": _iban, "isbn": _isbn, "ean": _ean, "container": _container, "vin": _vin, "mrz": _mrz
}  # fmt: skip


def _spoilt(kind: str, code: str, line: str, rng: random.Random) -> str:
    """Change one digit of the code in its line, so that its check fails."""
    kept = [at for at, character in enumerate(line) if character not in " -"]
    start = "".join(line[at] for at in kept).index(code)
    while True:
        at, digit = rng.randrange(4, len(code)), rng.choice(string.digits)
        if code[at].isdigit() and not code_named(kind).check(code[:at] + digit + code[at + 1 :]):
            return line[: kept[start + at]] + digit + line[kept[start + at] + 1 :]


def _document(line: str, face: Path, rng: random.Random) -> bytes:
    font = ImageFont.truetype(face, size := rng.randint(20, 32))
    lines = rng.sample([line, *(fill(form, rng) for form in _OTHER_LINES)], 4)
    image = Image.new("L", (round(font.getlength(line)) + 8 * size, 10 * size), 240)
    ImageDraw.Draw(image).text((2 * size, size), "\n".join(lines), 20, font, spacing=size)
    image = image.rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=240)
    image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.9)))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=rng.randint(50, 90))
    return jpeg.getvalue()


def main(count: int = 200, seed: int = 1, model: Path | None = None, show: bool = False) -> None:
    """Choose settings with another seed."""
    reader, rows = Reader(model), []
    faces = [face.path for own in Fonts.held_out().families.values() for face in own]
    ocr_b = Fonts.for_training().narrowed(lambda _, face: face.name == "OCRB")
    for kind, make in _KINDS.items():
        rng, tally = random.Random(f"{seed}/{kind}"), Counter[str]()
        own = [f.path for each in ocr_b.families.values() for f in each] if kind == "mrz" else faces
        for is_valid in (True, False) * count:
            code, line = make(rng)
            line = line if is_valid else _spoilt(kind, code, line, rng)
            image = _document(line, rng.choice(own), rng)
            found = [match.text for match in reader.find(image, code=kind)]
            tally["found"] += is_valid and code in found
            tally["invented"] += sum(not is_valid or text != code for text in found)
            if show and found != [code] * is_valid:
                print(is_valid, line, found, repr(reader.read(image, context=0).text))
        rows.append([kind, count, tally["found"], tally["invented"]])
    print_table(["code", "documents", "found", "invented"], rows)


if __name__ == "__main__":
    typer.run(main)
