"""The page of `verify --report`: the crop of each difference, beside both texts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from literatim.imaging.load import ImageSource
from literatim.imaging.pages import load_page, pages_in
from literatim.imaging.paging import Paging
from literatim.imaging.ribbons import Ribbon
from literatim.matching.excerpts import excerpts_of, remarks_on
from literatim.reports.pages import render_page, report_file
from literatim.results import Difference, Verification

MAX_DIFFERENCES = 1000


class VerificationReport:
    def __init__(self, path: Path, paging: Paging) -> None:
        self._file, self._paging = report_file(path, "verification"), paging
        self._claims: list[dict[str, Any]] = []
        self._count = 0

    def add(self, name: str, image: ImageSource, result: Verification) -> None:
        excerpts = list(excerpts_of(result))
        shown = excerpts[: max(MAX_DIFFERENCES - self._count, 0)]
        self._count += len(excerpts)
        if not shown:
            return
        placed = [each.difference for each in shown if each.difference.polygon]
        crops: dict[Difference, Image.Image] = {}
        for page in pages_in(image, paging=self._paging):
            if own := [each for each in placed if each.page == page.number]:
                whole = load_page(page).for_polygons()
                crops |= {each: _crop(whole, each) for each in own}
        rows = [each._asdict() | {"crop": crops.get(each.difference)} for each in shown]
        remarks = list(remarks_on(result))
        self._claims.append({"name": name, "result": result, "rows": rows, "remarks": remarks})

    def write(self, tally: Mapping[str, int]) -> None:
        more = max(self._count - MAX_DIFFERENCES, 0)
        self._file.write(
            render_page("verification.html", claims=self._claims, tally=tally, more=more)
        )


def _crop(page: Image.Image, difference: Difference) -> Image.Image:
    """Cut out the place with some of its line, and underline it."""
    place = Ribbon.of_quad(difference.polygon or ())
    crop = place.grown(2.5, 0.15).cut_from(page)
    reach = round(2.5 * place.thickness)
    crop.paste(
        "#e5484d", (reach, crop.height - max(crop.height // 14, 1), crop.width - reach, crop.height)
    )
    crop.thumbnail((640, 96))
    return crop
