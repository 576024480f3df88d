"""Judges what a font really draws. Its character map can't be trusted to say."""

import string
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont, TTLibError

from literatim._util.logs import quietened
from literatim.synth.fonts.faces import Face, FontFace, builtin_face
from literatim.synth.fonts.layout import Floats

_TWO_SHAPED = "abdeghqr"  # letters whose two cases look nothing alike
_SAME_SHAPE, _SAME_GLYPH = 0.72, 0.99
_MIN_LIKENESS = 0.12  # scripts and blackletter score above this, symbols about zero
_REFERENCE = builtin_face()


def usable_characters(path: Path) -> str:
    """What the font draws as itself: nothing if it draws symbols, no lower case if capitals."""
    try:
        with path.open("rb") as file, quietened("fontTools"):  # it remarks on harmless flaws
            mapped = map(chr, sorted(TTFont(file, lazy=True).getBestCmap() or ()))
        characters = "".join(filter(str.isprintable, mapped))
        face = FontFace(path, characters)
        face.glyph(" ")
    except (TTLibError, OSError):
        return ""
    characters = "".join(c for c in characters if not _is_stray_ruble(face, c))
    alphabets = [a for a in (string.ascii_lowercase, string.ascii_uppercase) if face.covers(a)]
    if alphabets and not any(_looks_like_itself(face, alphabet) for alphabet in alphabets):
        return ""
    if len(alphabets) == 2:
        alike = [_shape(face, c) @ _shape(face, c.upper()) for c in _TWO_SHAPED]
        if np.median(alike) > _SAME_SHAPE:
            return without_lower_case(characters)
    return characters


def without_lower_case(characters: str) -> str:
    return "".join(character for character in characters if not character.islower())


def draws_alike(face: Face, one: str, other: str) -> bool:
    """Whether the face gives two characters much the same shape, whatever their size."""
    return face.covers(one + other) and float(_shape(face, one) @ _shape(face, other)) > _SAME_SHAPE


def _is_stray_ruble(face: Face, character: str) -> bool:
    """Whether the face draws the ruble for another currency's sign.

    Some fonts draw the ruble at every code point that the sign might have been given.
    """
    is_candidate = "\u20b6" <= character <= "\u20cf" and character != "₽"
    if not (is_candidate and face.covers(character + "₽")):
        return False
    return float(_shape(face, character) @ _shape(face, "₽")) > _SAME_GLYPH


def _looks_like_itself(face: Face, alphabet: str) -> bool:
    """Whether each letter is nearer to the same letter of a plain face than to the others."""
    reference = np.stack([_shape(_REFERENCE, letter) for letter in alphabet])
    for slant in (0.0, 0.2, 0.45):
        likeness = np.stack([_shape(face, letter, slant) for letter in alphabet]) @ reference.T
        if likeness.diagonal().mean() - likeness.mean() > _MIN_LIKENESS:
            return True
    return False


def _shape(face: Face, character: str, slant: float = 0.0) -> Floats:
    """The glyph, set upright and stretched over a square, as a unit vector."""
    mask = face.glyph(character).mask
    height, width = mask.shape
    shear = np.array(((1, slant, 0), (0, 1, 0)), np.float32)
    upright = cv2.warpAffine(mask, shear, (width + height, height))
    left, _, inked, _ = cv2.boundingRect(upright)
    square = cv2.resize(
        upright[:, left : left + max(inked, 1)], (10, 10), None, 0, 0, cv2.INTER_AREA
    )
    shape = cv2.GaussianBlur(square.astype(np.float32), (0, 0), 0.7).ravel()
    shape = shape - shape.mean()
    return shape / (np.linalg.norm(shape) + 1e-6)
