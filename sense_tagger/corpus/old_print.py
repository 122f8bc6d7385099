"""What printing and OCR do to words: old letters, breaks, and letters that nobody could read."""

import re

from sense_tagger.corpus.function_words import FUNCTION_WORDS

NEWLINE = r"(?:\r\n|[\n\r\u2028\x85])"
LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
HYPHENS = "-\u2010\u2011"
# These stand in a word only where the printer broke it: the soft hyphen, OCR's not sign, the
# double hyphens of black letter, and the bars of the Text Creation Partnership.
BREAK_SIGNS = "\xad¬\u2e17\u2e40\u2223¦"
_LINE_END = rf"[ \t]?{NEWLINE}[ \t]{{0,20}}"
# A break that is only layout, and so is mended in what the user sees too.
LINE_BREAK = rf"(?:[{HYPHENS}{BREAK_SIGNS}=]{_LINE_END}|\xad)"
# Also where the lines have since been run together.
SURE_BREAK = rf"(?:{LINE_BREAK}|[{BREAK_SIGNS}] ?)"
# Each stands for a letter that the transcriber could not read.
ILLEGIBLE = "•●"

LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "st": "ﬅﬆ"}
LIGATURES |= {"ae": "æ", "oe": "œ"}
_MODERN = {ord(sign): plain for plain, signs in LIGATURES.items() for sign in signs}
_MODERN |= str.maketrans({"ſ": "s", "ꝛ": "r", "Æ": "Ae", "Œ": "Oe", **dict.fromkeys(ILLEGIBLE, "")})
_SURE_IN_WORD = re.compile(rf"(?<={LETTER}){SURE_BREAK}(?={LETTER})")
_LOOSE_HYPHEN = re.compile(rf"(?<![^\W\d_])([^\W\d_]++)[{HYPHENS}] (?=([^\W\d_]+))")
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


def normalised(text: str) -> str:
    """The text as it would be printed today, for a model to read."""
    if not text.isascii():
        text = _SURE_IN_WORD.sub("", text).translate(_MODERN)
    if "- " in text or not text.isascii():
        text = _LOOSE_HYPHEN.sub(lambda gap: gap[1] if is_broken(*gap.groups()) else gap[0], text)
    return text
