"""Find a word's hits in a document and cut each out as a line."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache

from sense_tagger.lines import Document, Line, Span, digest, line_id
from sense_tagger.words import Word

CONTEXT_CHARACTERS = 400
# An id rests on this many letters and digits to each side. Changing it orphans stored labels.
ID_CHARACTERS = 40

_NEWLINE = r"(?:\r\n|[\n\r\u2028\x85])"
# A soft hyphen, or a hyphen that ends a printed line, leaves the word whole.
_BREAK = rf"(?:\xad(?:[ \t]?{_NEWLINE}[ \t]{{0,20}})?|[-\u2010][ \t]?{_NEWLINE}[ \t]{{0,20}})"
_LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
_JOIN = rf"(?:{_BREAK}|[-\u2010\u2011])?"
_GOES_ON = rf"{_JOIN}{_LETTER}"
_ENDS_MID_WORD = re.compile(rf"{_LETTER}{_JOIN}\Z")
_LONGEST_JOIN = 26
_LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "st": "ﬅﬆ"}
_UNLIGATURE = {ord(one): plain for plain, signs in _LIGATURES.items() for one in signs}
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(rf"(?=[-\xad\u2010])(?<={_LETTER}){_BREAK}(?=[a-zß-ÿ])|\xad")
_PARAGRAPH_END = re.compile(r"\n\s*\n|\r\s*\r|\u2029")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LOST_CHARACTER = re.compile("[\0\ud800-\udfff]")


def _spelling(form: str) -> str:
    """A pattern for every way that print and Unicode have of writing a form."""
    if not form:
        return ""
    for plain, signs in _LIGATURES.items():
        if form.startswith(plain):
            rest = _spelling(form[len(plain) :])
            spelt_out = f"{form[0]}{_BREAK}?{_spelling(form[1:])}"
            return f"(?:{spelt_out}|[{signs}]{f'{_BREAK}?{rest}' if rest else ''})"
    letter, rest = form[0], _spelling(form[1:])
    if letter == " ":
        return rf"[\s_]{{1,40}}{rest}"
    decomposed = unicodedata.normalize("NFD", letter)
    written = re.escape(letter) if decomposed == letter else f"(?:{letter}|{decomposed})"
    if letter in "'’":
        written = "['’]"
    return f"{written}{_BREAK}?{rest}" if rest else written


@cache
def _pattern(forms: tuple[str, ...]) -> re.Pattern[str]:
    plain = {" ".join(unicodedata.normalize("NFC", form).lower().split()) for form in forms}
    spellings = "|".join(map(_spelling, sorted(plain, key=lambda form: (-len(form), form))))
    return re.compile(rf"(?<![^\W_])(?:{spellings})(?!{_GOES_ON})", re.IGNORECASE)


def find_hits(text: str, word: Word, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Where the word's forms stand alone: not inside "oversees", nor in "see-saw"."""
    if not word.forms:
        return
    for match in _pattern(word.forms).finditer(text, start, len(text) if end is None else end):
        if not _ENDS_MID_WORD.search(
            text, max(start, match.start() - _LONGEST_JOIN), match.start()
        ):
            yield match.span()


def running_text(text: str) -> str:
    """Undo the layout: one space between words, and one newline between paragraphs."""
    text = _BROKEN_WORD.sub("", text)
    if not text.isascii() or "\0" in text:
        text = _LIGATURE.sub(lambda sign: sign[0].translate(_UNLIGATURE), text)
        text = unicodedata.normalize("NFC", _LOST_CHARACTER.sub("\ufffd", text))
    # The marks keep a space at either end, which tells whether the target touches its neighbour.
    paragraphs = _PARAGRAPH_END.split(f"|{text}|")
    return "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)[1:-1]


def cut_context(text: str, hit: Span, within: Span) -> tuple[str, str, str]:
    """The left context, target and right context of a hit, in whole words."""
    (start, end), reach = hit, 2 * CONTEXT_CHARACTERS
    left = running_text(text[max(within[0], start - reach) : start]).lstrip()
    right = running_text(text[end : min(within[1], end + reach)]).rstrip()
    if len(left) > CONTEXT_CHARACTERS:
        left = left[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    if len(right) > CONTEXT_CHARACTERS:
        right = right[:CONTEXT_CHARACTERS].rsplit(" ", 1)[0]
    return left, running_text(re.sub(_BREAK, "", text[start:end])), right


def letters_round(left: str, target: str, right: str) -> tuple[str, str, str]:
    """What is left of a line without case, spaces and punctuation, as far as its id reaches."""
    before, middle, after = (
        _NOT_ALPHANUMERIC.sub("", part).casefold()
        for part in (left[-4 * ID_CHARACTERS :], target, right[: 4 * ID_CHARACTERS])
    )
    return before[-ID_CHARACTERS:], middle, after[:ID_CHARACTERS]


def _hits_with_bounds(document: Document, word: Word) -> Iterator[tuple[Span, Span]]:
    text = document.text
    whole = (0, len(text))
    if word.marked and document.cells.get("word", "").strip() == word.name:
        yield from ((target, whole) for target in document.targets or ())
        return
    if document.targets is not None:
        for target in document.targets:
            # A concordancer's hit may take in punctuation or further words.
            for hit in find_hits(text, word, *target):
                yield hit, whole
                break
        return
    for stretch in (whole,) if document.body is None else document.body:
        for hit in find_hits(text, word, *stretch):
            yield hit, stretch


def find_lines(
    document: Document, word: Word, repeats: Counter[tuple[str, str]] | None = None
) -> Iterator[Line]:
    """The word's lines in reading order. Rows cut from one document must share `repeats`."""
    repeats = Counter() if repeats is None else repeats
    notes = sorted(document.notes)
    for hit, within in _hits_with_bounds(document, word):
        context = cut_context(document.text, hit, within)
        wording = digest("|".join(letters_round(*context)), 10)
        identifier = line_id(wording, document.key, repeats[document.key, wording])
        repeats[document.key, wording] += 1
        note = bisect_right(notes, hit[0], key=lambda span: span[0]) - 1
        in_note = note >= 0 and hit[0] < notes[note][1]
        yield Line(identifier, word.name, document.key, *hit, *context, in_note)


def count_words(document: Document) -> int:
    """Runs of characters between spaces, boilerplate apart."""
    stretches = ((0, len(document.text)),) if document.body is None else document.body
    return sum(
        len(row.split()) for start, end in stretches for row in document.text[start:end].split("\n")
    )
