"""What printing and OCR do to words: old letters, breaks, and letters that nobody could read."""

import re

from sense_tagger.corpus.function_words import FUNCTION_WORDS

NEWLINE = r"(?:\r\n|[\n\r\u2028\x85])"
LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
HYPHENS = "-\u2010\u2011"
# OCR takes a hyphen at a line's end for one of these, which are dashes anywhere else.
DASHES = "\u2012\u2013\u2212\ufe63\uff0d"
# These stand in a word only where the printer broke it: the soft hyphen, OCR's not sign, the
# double hyphens of black letter, the bars of the Text Creation Partnership, and PDFium's marks.
BREAK_SIGNS = "\xad¬\u2e17\u2e40\u2223¦\x02\ufffe"
_LINE_END = rf"[ \t]?{NEWLINE}[ \t]{{0,20}}"
_PAGE_END = r"[ \t]{0,4}[\n\r\f\u2028\x85]\s{0,20}"
# A break that is only layout, and so is mended in what the user sees too.
# Transcribers end a line with = too, where the next speaker follows with no pause.
LINE_BREAK = (
    rf"(?:[{HYPHENS}]{_LINE_END}|[{BREAK_SIGNS}]{_PAGE_END}|={_LINE_END}(?!(?-i:[A-Z\d]))|\xad)"
)
# It may be a dash instead, so only the pieces on its two sides can tell.
LOOSE_LINE_BREAK = rf"[{HYPHENS}{DASHES}]{_PAGE_END}"
LOOSE_BREAK = rf"(?:{LOOSE_LINE_BREAK}|[{HYPHENS}] )"
# Also where the lines have since been run together.
SURE_BREAK = rf"(?:{LINE_BREAK}|[{BREAK_SIGNS}] ?)"
# Each stands for a letter that the transcriber could not read.
ILLEGIBLE = "•●"
# An editor's sign for several, if it touches a word.
LACUNA = r"(?:[\u2329\u3008⟨]…[\u232a\u3009⟩]|\[[.?…]{1,9}\](?=[a-z]))"

LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "st": "ﬅﬆ"}
LIGATURES |= {"ae": "æ", "oe": "œ"}
_MODERN = {ord(sign): plain for plain, signs in LIGATURES.items() for sign in signs}
_MODERN |= str.maketrans({"ſ": "s", "ꝛ": "r", "Æ": "Ae", "Œ": "Oe", **dict.fromkeys(ILLEGIBLE, "")})
_SURE_IN_WORD = re.compile(rf"(?<={LETTER}){SURE_BREAK}(?={LETTER})")
_LOOSE_HYPHEN = re.compile(rf"(?<![^\W\d_])([^\W\d_]++)[{HYPHENS}] (?=([^\W\d_]+))")
_LOOSE_AT_LINE_END = re.compile(rf"(?<![^\W\d_])([^\W\d_]++){LOOSE_LINE_BREAK}(?=([^\W\d_]+))")
_ANY_LOOSE_LINE_BREAK = re.compile(LOOSE_LINE_BREAK)
_PREFIXES = frozenset(("a", "be", "for", "in", "out", "over", "under", "with"))


def is_broken(before: str, after: str) -> bool:
    """Whether two pieces are one word: "un- aware", but not "pre- and", "see- the" or "s- saw"."""
    # Beside a function word, a hyphen and a space are a dash, or a speaker who breaks off.
    before = before.casefold()
    return (
        after.islower()
        and after.casefold() not in FUNCTION_WORDS
        and (before in _PREFIXES or before not in FUNCTION_WORDS)
        and not after.casefold().startswith(before)
    )


def _mended(gap: re.Match[str]) -> str:
    return gap[1] if is_broken(*gap.groups()) else gap[0]


def without_loose_line_breaks(text: str) -> str:
    # The full pattern is tried at every word, and so is far slower.
    return _LOOSE_AT_LINE_END.sub(_mended, text) if _ANY_LOOSE_LINE_BREAK.search(text) else text


def normalised(text: str) -> str:
    """The text as it would be printed today, for a model to read."""
    if not text.isascii() or "\x02" in text:
        text = _SURE_IN_WORD.sub("", text).translate(_MODERN)
    if "- " in text or not text.isascii():
        text = _LOOSE_HYPHEN.sub(_mended, text)
    return text
