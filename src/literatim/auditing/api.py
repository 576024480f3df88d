"""`literatim.audit`"""

import shlex
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from PIL import Image

from literatim._util.files import AnyPath, as_paths, optional_path
from literatim._util.logs import log
from literatim._util.output import new_output
from literatim._util.progress import counted
from literatim.auditing import engines, measures
from literatim.auditing import subjects as kinds
from literatim.auditing.key import IMAGES, Key, write_images
from literatim.auditing.report import Audit, as_page
from literatim.auditing.subjects import Subject
from literatim.data.layouts import samples_in
from literatim.errors import OptionError
from literatim.models.locate import BUNDLED_NAME
from literatim.options import Effort, Options
from literatim.reader.reader import Reader
from literatim.reports.pages import report_file
from literatim.text.word_lists import WordSource, clean_words, gather_words

Auditable: TypeAlias = Reader | AnyPath | Callable[[Image.Image], str]
Amount: TypeAlias = float | str | None  # None and "default" are the model's own

SETS = 200


def audit(
    subjects: Auditable | Iterable[Auditable] = (),
    *,
    data: AnyPath | Iterable[AnyPath] = (),
    model: AnyPath | Iterable[AnyPath] = (),
    context: Amount | Iterable[Amount] = (),
    effort: Effort = "normal",
    second_model: AnyPath | None = None,
    device: str = "cpu",
    tesseract: bool = False,
    rapidocr: bool = False,
    trocr: str | Iterable[str] = (),
    python: str | Iterable[str] = (),
    command: str | Iterable[str] = (),
    answers: AnyPath | Iterable[AnyPath] = (),
    timeout: float = 30,
    sets: int | None = None,
    seed: int | None = None,
    language: str | None = None,
    words: WordSource | None = None,
    fonts: AnyPath | None = None,
    write: AnyPath | None = None,
    images: AnyPath | None = None,
    report: AnyPath | None = None,
    max_autocorrection: float | None = None,
) -> Audit:
    """Measure how often recognisers read the word that they expect, and not what is written.

    The keywords are the flags of `literatim audit`. With no subject at all, the bundled model is
    audited, unless only the images are to be written.

    Args:
        subjects: Readers, what `Reader` takes, or functions from a PIL image to its text.
    """
    real = as_paths(data)
    if max_autocorrection is not None and not 0 <= max_autocorrection <= 100:
        raise OptionError("--max-autocorrection is a percentage, from 0 to 100")
    if images and (real or any(each is not None for each in (sets, seed, words, fonts, write))):
        raise OptionError("--images are drawn already: give no DATA, and no option for drawing")
    if as_paths(answers) and not images:
        raise OptionError("--answers needs --images, the folder that --write made")
    page = report_file(Path(report), "audit") if report else None
    given = [*_listed(subjects), *_listed(model)]
    apart = partial(kinds.of_engine, timeout=timeout)
    others = [
        *(kinds.of_function(each) for each in given if callable(each)),
        *([apart("RapidOCR", engines.open_rapidocr)] if rapidocr else []),
        *([apart("Tesseract", engines.open_tesseract, batch=16)] if tesseract else []),
        *(apart(name, partial(engines.open_trocr, name)) for name in _listed(trocr)),
        *(apart(name, partial(engines.open_callable, name)) for name in _listed(python)),
        *(apart(line, partial(engines.open_command, _split(line))) for line in _listed(command)),
        *map(kinds.of_answers, as_paths(answers)),
    ]
    models, contexts = [each for each in given if not callable(each)], _listed(context)
    only_writing = write and not report and max_autocorrection is None
    if not models and (contexts or not (others or only_writing)):
        models = [None]
    key = Key.load(Path(images)) if images else None
    language = language or (key.language if key else "en")
    ours = [
        s
        for each in models
        for s in _of_model(
            each,
            contexts or [None],
            Options(language=language, effort=effort),
            partial(Reader, second_model=second_model, device=device),
        )
    ]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(images or write or scratch)
        if not key:
            own = None if words is None else clean_words(gather_words(words, "words"), "word list")
            with new_output(folder) as drawn:
                key = write_images(
                    drawn,
                    sets or SETS,
                    seed or 0,
                    language,
                    own,
                    optional_path(fonts),
                    samples_in(real),
                )
        if write:
            log.info("wrote %s images to %s", f"{len(key.files):,}", folder / IMAGES)
        result = Audit(key, [_ask(each, key, folder) for each in ours + others], max_autocorrection)
        if page:
            page.write(as_page(result, folder))
    for problem in result.problems:
        log.error("%s", problem)
    return result


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line) or [line]
    except ValueError as error:
        raise OptionError(f"--command {line}: {error}") from None


def _of_model(
    model: Reader | AnyPath | None,
    contexts: list[Amount],
    options: Options,
    open_reader: Callable[[AnyPath | None], Reader],
) -> Iterator[Subject]:
    """One subject for each context."""
    reader = model if isinstance(model, Reader) else open_reader(model)
    name = BUNDLED_NAME if model is None or model is reader else str(model)
    language = options["language"] if reader.takes_context else "en"
    for context in map(_amount, contexts):
        own = options | Options(context=context, language=language)
        suffix = "" if options["effort"] == "normal" else f", {options['effort']}"
        suffix += "" if context is None else f", context {context:g}"
        yield kinds.of_reader(name + suffix, reader.engine.reading_with(own))


def _amount(context: Amount) -> float | None:
    try:
        return None if context is None or str(context).lower() == "default" else float(context)
    except ValueError:
        raise OptionError(
            f"--context is a number from 0 to 1, or default, not {context!r}"
        ) from None


def _ask(subject: Subject, key: Key, folder: Path) -> measures.Result:
    files = key.files
    paths = [str((folder / IMAGES).absolute() / file) for file in files]
    replies = counted("auditing", subject.ask(paths), len(paths))
    return measures.score(subject.name, key, dict(zip(files, replies, strict=True)))
