"""`literatim.evaluate`"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal, Unpack

from literatim._util.files import AnyPath, as_paths
from literatim._util.logs import log
from literatim.data.dataset import without_repeats
from literatim.data.layouts import find_all
from literatim.errors import OptionError
from literatim.evaluation.scores import Evaluation, score_datasets, score_pages
from literatim.options import Options, resolve, takes_options
from literatim.reader.reader import Reader
from literatim.reports.pages import render_page, report_file
from literatim.text.protocol import Protocol
from literatim.text.vocabulary import Vocabulary
from literatim.text.word_lists import WordSource, gather_words


@takes_options
def evaluate(
    data: AnyPath | Iterable[AnyPath],
    *,
    model: Reader | AnyPath | None = None,
    charset: int | str = 36,
    report: AnyPath | None = None,
    min_confidence: float | None = None,
    vocabulary_split: WordSource | None = None,
    labels_in_names: bool = False,
    detect: bool = False,
    detector: AnyPath | None = None,
    second_model: AnyPath | None = None,
    device: str = "cpu",
    threads: int | None = None,
    decode: Literal["ar", "nar"] | None = None,
    refine: int | None = None,
    **options: Unpack[Options],
) -> Evaluation:
    """Score a model on labelled crops, set by set and pooled.

    Args:
        data: Labelled crops, in any layout.
        model: A `Reader`, or what `Reader` takes, with its keywords.
        charset: What counts: 36 folds case, 62 keeps it, 94 adds punctuation; "letters" is 36 for
            any script, and "exact" forgives nothing.
        report: Write a page of the misread crops here.
        min_confidence: Also score accepting from this confidence up.
        vocabulary_split: Also score apart the labels that are among these words.
        labels_in_names: Take labels from the images' names.
        detect: Score whole images with labelled regions, by the words that are found and read.
    """
    if str(charset).lower() not in tuple(Protocol):
        raise OptionError(f"charset is one of {', '.join(Protocol)}, not {charset!r}")
    if detect and (report or vocabulary_split is not None):
        raise OptionError("report and vocabulary_split are for crops; leave out detect")
    page = report_file(Path(report), "evaluation") if report else None
    datasets = without_repeats(find_all(as_paths(data), labels_in_names, detect))
    if not isinstance(model, Reader):
        model = Reader(
            model,
            second_model=second_model,
            device=device,
            threads=threads,
            decode=decode,
            refine=refine,
            detector=detector,
        )
    reader, options, protocol = model, resolve(**options), Protocol(str(charset).lower())
    read_all, known = reader.engine.reading_with(options), None
    if vocabulary_split is not None:
        known = Vocabulary(gather_words(vocabulary_split, "vocabulary-split"))
    if detect:
        evaluation = score_pages(
            lambda image: reader.read_photo(image, **options).at_least(min_confidence or 0),
            datasets,
            protocol,
        )
    else:
        evaluation = score_datasets(read_all, datasets, protocol, known)
    for failure in evaluation.failures:
        log.error("%s", failure)
    if page:
        page.write(render_page("evaluation.html", evaluation=evaluation))
    return replace(evaluation, min_confidence=min_confidence)
