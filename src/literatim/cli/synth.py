"""`literatim synth`"""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from PIL import Image

from literatim._util.output import OwnFile, require_free
from literatim._util.progress import counted
from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.errors import OptionError


def command(
    out: Annotated[
        Path | None,
        typer.Option(help="A new NAME.parquet, NAME.lmdb or folder."),
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="Crops to write.")] = 1000,
    preview: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Draw a contact sheet, such as sheet.png.")
    ] = None,
    seed: int = 0,
    random_ratio: Annotated[
        float, typer.Option(callback=options.check_share, help="Share of strings that are random.")
    ] = 0.5,
    hard_share: Annotated[
        float, typer.Option(callback=options.check_share, help="Share of crops that are hard.")
    ] = 0.0,
    rare_share: Annotated[
        float, typer.Option(callback=options.check_share, help="Share of crops that are rare.")
    ] = 0.0,
    fonts: options.Fonts = None,
    backgrounds: options.Backgrounds = None,
) -> None:
    """Render labelled crops, with a box for each character."""
    if not out and not preview:
        raise OptionError("nothing to do: give --out, --preview or both")
    if preview and Image.registered_extensions().get(preview.suffix.lower()) not in Image.SAVE:
        raise OptionError(f"{preview}: the preview needs an image's name, such as sheet.png")
    with extra("synth"):
        from literatim.data.sample import Record
        from literatim.data.writers import write_dataset
        from literatim.synth.crops.mixed import MixedRenderer
        from literatim.synth.crops.renderer import Materials
        from literatim.synth.crops.sheet import SHEET_MARK, contact_sheet, encode_sheet
        from literatim.synth.effects.textures import Textures
        from literatim.synth.fonts.families import Fonts
        from literatim.synth.strings.languages import load_languages
        from literatim.synth.strings.words import Words

    if out:
        require_free(out)
    sheet_file = OwnFile(preview, SHEET_MARK.encode()) if preview else None
    languages = load_languages() if rare_share else {}
    materials = Materials(
        Fonts.for_training(fonts), Words.western(), Textures(backgrounds), languages
    )
    say(materials.fonts.describe())
    new_renderer = partial(
        MixedRenderer, materials, seed, random_ratio, hard_share, rare_share=rare_share
    )
    if sheet_file:
        crops = iter(new_renderer().draw, None)
        sheet = contact_sheet(((crop.pixels, crop.text) for crop in crops), materials.fonts)
        sheet_file.write(encode_sheet(sheet, sheet_file.path.suffix))
    if out:
        renderer = new_renderer()

        def drawn() -> Iterator[Record]:
            for _ in counted("rendering", range(count), count):
                crop, png = renderer.draw(), io.BytesIO()
                Image.fromarray(crop.pixels).save(png, "PNG", compress_level=1)
                yield Record(png.getvalue(), crop.text, crop.boxes.astype(float).round(1).tolist())

        write_dataset(out, drawn(), ["text", "boxes"])
        say(f"wrote {count} crops to {out}")
