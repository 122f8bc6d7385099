"""Project Gutenberg's books: the work without its header, licence and notices."""

import csv
import re
from functools import cache
from itertools import zip_longest

from sense_tagger.corpus.metadata import printable
from sense_tagger.lines import Document, Span
from sense_tagger.words import DATA

_MARKER = re.compile(
    r"^\W{0,9}(?:\*\*\* ?(?P<start>START) OF TH(?:IS|E) PROJECT GUTENBERG[^*]{0,300}(?:\*\*\*)?"
    r"|(?P<small_print>\*END\*? ?THE SMALL PRINT)[^\n]*"
    r"|\*\*\* ?END OF TH(?:IS|E) PROJECT GUTENBERG|\*\*\* ?START: FULL LICEN[CS]E"
    r"|(?P<closing_words>End of (?:the |this )?Project Gutenberg))",
    re.IGNORECASE | re.MULTILINE,
)
_PARAGRAPH = re.compile(r"(?:[^\S\n]*+\S[^\n]*+\n?)++|\s++")
_NOTICE = re.compile(
    r"project\s+gutenberg|gutenberg\.(?:org|net)|pgdp\.net|distributed\s+proofread"
    r"|transcriber'?’?s?\s+notes?|<<THIS ELECTRONIC VERSION",
    re.IGNORECASE,
)
# Every notice has one of these, which are found many times faster.
_SIGNS_OF_A_NOTICE = ("gutenberg", "pgdp", "proofread", "transcriber", "<<")
_PRINTED_LINE = re.compile(r"[^\r\n]{1,1000}")
_LONGEST_NOTICE, _LONGEST_NOTE = 3_000, 30_000
_NOTE = re.compile(r"\s*\[(?:Footnote|Note|Sidenote|Illustration|\d+\]|[A-Z]\])", re.IGNORECASE)
_HEADER_FIELD = re.compile(r"^(Title|Author): *(\S[^\r\n]*)", re.MULTILINE)
_FILE_NAME = re.compile(r"(?:.*/)?pg(\d+)\.txt", re.IGNORECASE)


@cache
def philo_books() -> dict[str, dict[str, str]]:
    """PHILO's book list, by Gutenberg number."""
    with (DATA / "philo.tsv").open(encoding="utf-8", newline="") as rows:
        return {row["id"]: row for row in csv.DictReader(rows, delimiter="\t")}


def read_book(key: str, text: str) -> Document | None:
    """The book in a text file, or None if neither its name nor its markers are Gutenberg's."""
    number, markers = _FILE_NAME.fullmatch(key), []
    if "gutenberg" in text.lower():
        markers = list(_MARKER.finditer(text))
    if not number and not markers:
        return None
    header = text[: markers[0].start()] if markers else ""
    meta = {name.lower(): printable(value) for name, value in _HEADER_FIELD.findall(header)}
    if number:
        key = f"pg{number[1]}"
        listed = philo_books().get(number[1], {})
        meta |= {name: listed[name] for name in ("title", "author", "year") if name in listed}
    body: list[Span] = []
    notes: list[Span] = []
    for start, end in _between_markers(markers, len(text)):
        for paragraph in _PARAGRAPH.finditer(text, start, end):
            notices = _notices(paragraph)
            for notice in notices:
                body.append((start, notice.start()))
                start = notice.end()
            if not notices and len(paragraph[0]) <= _LONGEST_NOTE and _NOTE.match(paragraph[0]):
                notes.append(paragraph.span())
        body.append((start, end))
    return Document(key, text, meta, tuple(body), tuple(notes))


def _notices(paragraph: re.Match[str]) -> list[re.Match[str]]:
    """In a book without blank lines, a notice must not take the whole book with it."""
    if not any(map(paragraph[0].lower().__contains__, _SIGNS_OF_A_NOTICE)):
        return []
    parts = [paragraph]
    if len(paragraph[0]) > _LONGEST_NOTICE:
        parts = list(_PRINTED_LINE.finditer(paragraph.string, *paragraph.span()))
    return [part for part in parts if _NOTICE.search(part[0])]


def _between_markers(markers: list[re.Match[str]], length: int) -> list[Span]:
    """Several books may share a file, and either marker may be missing."""
    stretches: list[Span] = []
    start: int | None = 0
    for marker, following in zip_longest(markers, markers[1:]):
        # Such words may close only the first volume. The marker after them is the true end.
        if marker["closing_words"] and following and "END OF" in following[0].upper():
            continue
        if marker["start"] or (marker["small_print"] and start == 0):
            if start:
                stretches.append((start, marker.start()))
            start = marker.end()
        elif start is not None:
            stretches.append((start, marker.start()))
            start = None
    return stretches if start is None else [*stretches, (start, length)]
