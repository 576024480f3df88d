"""How a text differs from the literal reading of its image."""

from rapidfuzz.distance import Levenshtein


def changed(literal: str, text: str) -> set[int]:
    """The places in `text` that differ from `literal`, or that adjoin ink which it left out."""
    if literal == text:
        return set()
    places: set[int] = set()
    for edit in Levenshtein.opcodes(literal, text):
        if edit.tag == "delete" and literal[edit.src_start : edit.src_end].strip():
            places.add(max(edit.dest_start - 1, 0))
        elif edit.tag != "equal":
            places.update(range(edit.dest_start, edit.dest_end))
    return places


def removals(literal: str, text: str) -> list[tuple[int, str]]:
    """Each run of `literal` that `text` leaves out, after its place in `text`."""
    edits = Levenshtein.opcodes(literal, text) if literal != text else ()
    return [(e.dest_start, literal[e.src_start : e.src_end]) for e in edits if e.tag == "delete"]
