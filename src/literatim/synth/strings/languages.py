"""Real words of the languages that the bundled model covers, and of some that it does not."""

import itertools
import re
from collections.abc import Iterable
from typing import TypeAlias

from literatim.synth.strings.words import Words

# By wordfreq's codes. "sh" is Croatian with its neighbours, in Latin script.
COVERED = (
    *("cs", "da", "de", "es", "fi", "fr", "hu", "is", "it", "lt", "lv", "nb", "nl"),
    *("pl", "pt", "ro", "sh", "sk", "sl", "sv", "tr"),
)
FOREIGN = ("ru", "uk", "bg", "el", "vi", "he", "hi", "ja", "ko", "zh")
_COUNT = 12_000
_FLATTENING = 0.3
# wordfreq folds ß to ss, and has no list of these three languages.
_SHARP_S = re.compile(r"(stra|gro|grö|fu|fü|grü|gru|spa|ma|sto|sü|blo|ei|ie|au|äu)ss")
_UNLISTED = {
    "et": """tänav väljak õlu õhtu põhja lõuna kõik sõna võti jõgi külm müük töö öö šokolaad garaaž
        žürii dušš sissepääs väljapääs tõmba lükka kauplus õpilane sõber päev kesklinn mõis""",
    "ga": """fáilte sráid bóthar oscailte dúnta éire oifig stáisiún géill slí páirc cúram bialann
        árasán ríomhaire tír teach féile céad míle siopa dún baile átha cliath leithris mná""",
    "mt": """triq ħruġ dħul ġnien ċentru żgħir ħanut miftuħ magħluq ħobż ġobon baħar żebbuġ ċavetta
        ġdid ħamrun għawdex ċirkewwa mellieħa żurrieq ġurnata ħajja żmien ċittadin xogħol
        università libertà kafè ġimgħa ħabib tieġ wiċċ żiemel ċar ħelu ġewwa saħħa pjazza ġenb
        uffiċċju soċjali poġġi żewġ ħamsa ċans faċli sħab isptar daħla iżda liġi bieb mużika""",
}

Languages: TypeAlias = dict[str, Words]


def load_languages() -> Languages:
    """The commonest words of each language, in lower case."""
    import wordfreq

    languages = {
        code: Words(dict.fromkeys(words.split(), 1.0)) for code, words in _UNLISTED.items()
    }
    for code in (*COVERED, *FOREIGN):
        # Past the cache of wordfreq's own look-ups, which would hold all the lists for good.
        buckets = wordfreq.read_cBpack(wordfreq.available_languages("small")[code])
        listed = (
            (_as_written(word, code), wordfreq.cB_to_freq(-rank) ** _FLATTENING)
            for rank, bucket in enumerate(buckets)
            for word in bucket
            if word.isalpha() and not (code in FOREIGN and word.isascii())
        )
        languages[code] = Words(dict(itertools.islice(listed, _COUNT)))
    return languages


def in_case(word: str, case: str, language: str) -> str:
    """Put a word into "upper", "title" or "lower" case, by its language's rules."""
    end = {"upper": len(word), "title": 1, "lower": 0}[case]
    head = word[:end].replace("i", "İ") if language == "tr" else word[:end]
    return head.upper() + word[end:]


def words_by_letter(
    languages: Languages, letters: Iterable[str]
) -> dict[str, list[tuple[str, str]]]:
    """For each letter that covered languages have, its words, each with its language."""
    found: dict[str, list[tuple[str, str]]] = {letter: [] for letter in letters}
    for code in languages.keys() - set(FOREIGN):
        for word in languages[code].weights:
            for letter in found.keys() & set(word):
                found[letter].append((word, code))
    return {letter: sorted(words) for letter, words in found.items() if words}


def _as_written(word: str, language: str) -> str:
    """Undo what case folding did to the word."""
    if language == "de":
        return _SHARP_S.sub(r"\1ß", word)
    return re.sub("σ$", "ς", word) if language == "el" else word
