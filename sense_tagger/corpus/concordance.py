"""Find a word's hits in a document and cut each out as a line."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache

from sense_tagger.corpus.old_print import (
    BREAK_SIGNS,
    HYPHENS,
    ILLEGIBLE,
    LACUNA,
    LETTER,
    LIGATURES,
    LINE_BREAK,
    LOOSE_BREAK,
    LOOSE_LINE_BREAK,
    SURE_BREAK,
    is_broken,
    without_loose_line_breaks,
)
from sense_tagger.lines import Document, Line, Span, digest, line_id
from sense_tagger.words import Word

CONTEXT_CHARACTERS = 400
# An id rests on this many letters and digits to each side. Changing it orphans stored labels.
ID_CHARACTERS = 40

_JOIN = rf"(?:{SURE_BREAK}|[{HYPHENS}])?"
_GOES_ON = rf"{_JOIN}{LETTER}|[{ILLEGIBLE}](?!(?-i:[A-Z]))|{LACUNA}"
_ENDS_MID_WORD = re.compile(rf"{LETTER}{_JOIN}\Z")
# A bullet that opens an item stands before a capital, or at the start of its line.
_ENDS_ILLEGIBLY = re.compile(rf"\S ?[{ILLEGIBLE}]\Z")
_PIECE_BEFORE = re.compile(rf"([^\W\d_]+){LOOSE_BREAK}\Z")
_PIECE_AFTER = re.compile(rf"{LOOSE_BREAK}([^\W\d_]+)")
_LONGEST_JOIN = 26
# Between the letters of a form, any hyphen is a break: "see-ing" can be nothing but "seeing".
_BREAK = rf"(?:{SURE_BREAK}|{LOOSE_BREAK}|[{HYPHENS}])"
# Except after these, which make another word of it: "re-sign".
_HYPHENATED_PREFIX = re.compile(rf"(?:re|co)[{HYPHENS}]\w", re.IGNORECASE)
_UNLIGATURE = {ord(one): plain for plain, signs in LIGATURES.items() for one in signs}
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(
    rf"(?=[{HYPHENS}{BREAK_SIGNS}=])(?<={LETTER}){LINE_BREAK}(?=[a-zß-ÿſœ\ufb00-\ufb06])|\xad"
)
_BREAK_IN_A_TARGET = re.compile(f"{LOOSE_LINE_BREAK}|{SURE_BREAK}")
_PARAGRAPH_END = re.compile(r"\n\s*\n|\r\s*\r|\u2029")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LOST_CHARACTER = re.compile("[\0\ud800-\udfff]")


def _spelling(form: str) -> str:
    """A pattern for every way that print and Unicode have of writing a form."""
    if not form:
        return ""
    for plain, signs in LIGATURES.items():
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
def _plain_forms(forms: tuple[str, ...]) -> frozenset[str]:
    return frozenset(" ".join(unicodedata.normalize("NFC", form).lower().split()) for form in forms)


@cache
def _pattern(forms: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(_plain_forms(forms), key=lambda form: (-len(form), form))
    spellings = "|".join(map(_spelling, longest_first))
    return re.compile(rf"(?<![^\W_])(?:{spellings})(?!{_GOES_ON})", re.IGNORECASE)


def find_hits(text: str, word: Word, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Where the word's forms stand alone: not inside "oversees", nor in "see-saw"."""
    if not word.forms:
        return
    end = len(text) if end is None else end
    for match in _pattern(word.forms).finditer(text, start, end):
        before = text[max(start, match.start() - _LONGEST_JOIN) : match.start()]
        after = text[match.end() : min(end, match.end() + _LONGEST_JOIN)]
        if not _is_part_of_a_word(before, match[0], after) and (
            not _HYPHENATED_PREFIX.match(match[0]) or match[0].lower() in _plain_forms(word.forms)
        ):
            yield match.span()


def _is_part_of_a_word(before: str, hit: str, after: str) -> bool:
    return bool(
        _ENDS_MID_WORD.search(before)
        or (hit.islower() and _ENDS_ILLEGIBLY.search(before))
        or ((piece := _PIECE_BEFORE.search(before)) and is_broken(piece[1], hit))
        or ((piece := _PIECE_AFTER.match(after)) and is_broken(hit, piece[1]))
    )


def running_text(text: str) -> str:
    """Undo the layout: one space between words, and one newline between paragraphs."""
    text = without_loose_line_breaks(_BROKEN_WORD.sub("", text))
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
    return left, running_text(_BREAK_IN_A_TARGET.sub("", text[start:end])), right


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


def _mended(target: str, word: Word) -> str:
    """Without a hyphen that the word's forms do not have."""
    if target.isalpha() or target.lower() in _plain_forms(word.forms):
        return target
    whole = re.sub(_BREAK, "", target)
    return whole if whole.casefold() in _plain_forms(word.forms) else target


def find_lines(
    document: Document, word: Word, repeats: Counter[tuple[str, str]] | None = None
) -> Iterator[Line]:
    """The word's lines in reading order. Rows cut from one document must share `repeats`."""
    repeats = Counter() if repeats is None else repeats
    notes = sorted(document.notes)
    for hit, within in _hits_with_bounds(document, word):
        left, target, right = cut_context(document.text, hit, within)
        context = (left, _mended(target, word), right)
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
