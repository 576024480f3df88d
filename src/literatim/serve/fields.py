"""The form fields of a request: one for each option of reading, and none that is unknown."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

from fastapi import File, Form, Request, UploadFile

from literatim.errors import OptionError
from literatim.options import OPTIONS, About, F, keyword, with_parameters

Upload = Annotated[UploadFile, File(description="A crop, a whole image, a PDF or a TIFF.")]
Page = Annotated[
    int | None, Form(ge=1, le=10**6, description="Of a PDF or a TIFF, from 1. All, unless given.")
]


def with_reading_fields(*names: str) -> Callable[[F], F]:
    """Give a route a field for each of these options of reading, which it takes as `**fields`."""
    fields = [_field(name, about) for name, _, about in OPTIONS if name in names]
    return lambda route: with_parameters(route, fields)


def as_options(fields: dict[str, Any]) -> dict[str, Any]:
    """Split word lists into their lines, so that no field is ever taken for a path."""
    lists = (name for name, _, about in OPTIONS if about.is_word_list and fields.get(name))
    return fields | {name: tuple(fields[name].lstrip("\ufeff").splitlines()) for name in lists}


async def refuse_stray_fields(request: Request, known: Collection[str]) -> None:
    """Refuse what FastAPI would pass over, since the client would take it to have been applied."""
    form = await request.form()
    for name in request.query_params:
        raise OptionError(f"{name[:40]!r} is in the URL; send it as a field of the form")
    for name in form:
        if name not in known:
            raise OptionError(f"unknown field {name[:40]!r}; known: {', '.join(sorted(known))}")
        if len(form.getlist(name)) > 1:
            raise OptionError(f"{name} is given more than once; send one in each request")
    if form.get("lexicon") == "":
        raise OptionError("the lexicon is empty")


def _field(name: str, about: About) -> inspect.Parameter:
    low, high = about.bounds or (None, None)
    text = f"{about.help} One a line." if about.is_word_list else about.help
    field = Form(description=text, ge=low, le=high, max_length=about.max_length)
    return keyword(name, Annotated[about.plain, field], about.default)
