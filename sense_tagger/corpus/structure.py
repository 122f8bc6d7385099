"""Refuse a file whose structure no reader knows, since as prose it would give wrong figures."""

import random
import re
from collections import defaultdict
from itertools import islice
from typing import NamedTuple, NoReturn

from sense_tagger.corpus.markup import Element, tag_of, text_of
from sense_tagger.corpus.source_file import Source
from sense_tagger.errors import SenseTaggerError

_TIME_CODE = r"(?:\d{1,2}:\d\d:\d\d|0?0:\d\d|\d\d?:\d\d(?=[.,]\d|[\])\t]|\s*$))"
_LOOSE_TAG = r"(?:[^\w\s]?_?[A-Z][A-Z\d$]{1,5}[^\w\s]{0,3}|\^[a-z]\S*)"
# What may stand before a tab in prose: a speaker, a verse's reference, or an item's number.
_LABEL = r"(?:\d*\t)?(?:[^\t]*[:.)\]•*-]|(?:[1-3] )?(?:[A-Z][^\W\d]*\.? ?){1,3}+(?:\d|\d+:\d+)?)"
_AS_TEXT = "export its words alone as text"


class Structure(NamedTuple):
    name: str
    way_on: str
    sign: str
    # The file is refused if more than this share of its lines have the sign. 0: its first line.
    share: float = 0
    # Every line with the sign has one of these, which are far quicker to look for.
    traces: tuple[str, ...] = ()
    # Prose may have many such lines, in a small table, so their share of the characters counts too.
    short: bool = False


_STRUCTURES = (
    Structure("a Praat TextGrid", _AS_TEXT, r'File type = "ooTextFile'),
    Structure("RTF", "save it as .docx or .txt", r"\{\\rtf"),
    Structure("NLTK's printed concordance", "export it as a table", r"Displaying \d+ of \d+ match"),
    Structure("JSON", "save it as .jsonl or .csv", r'\s*(\[\s*)?\{\s*("[^"]*"\s*:|$)|\[\s*$'),
    Structure(
        "a transcript in tiers", _AS_TEXT, r"^(%\w{3,8}:|\\[a-z_]{1,8}\s)", 1 / 4, ("%", "\\")
    ),
    Structure(
        "text with time codes",
        "save it as .srt or .vtt, or without the times",
        rf"^\W{{0,2}}{_TIME_CODE}|^\S+( \S+)?\s+\W?{_TIME_CODE}\W*$|^\d+\.\d+\s+\d+\.\d+\s"
        r"|^\{\d+\}\{\d+\}",
        1 / 4,
        ("}{", *(f"{sign}{digit}" for sign in ":." for digit in range(10))),
    ),
    Structure(
        "words with tags beside them",
        "join each tag to its word, as in saw_VBD",
        rf"^(?:(?!\S*[A-Z][A-Z])\S+ +{_LOOSE_TAG} +){{3}}|^\d{{7}} \d{{3}} ",
        1 / 2,
        (" ",),
    ),
    Structure(
        "parse trees",
        _AS_TEXT,
        r"\([A-Z][A-Z$=\d-]* +[^()\s]+\)\s*[()]|^\s*\([A-Z-]+ \(",
        1 / 2,
        ("(",),
    ),
    Structure(
        "a concordance whose columns are set apart by spaces",
        "export it as a table",
        r"^\s*\d+: .*<[^<>]+>|^\s*\[\S+, [\d:]+\] .*\|",
        1 / 2,
        (">", "|"),
    ),
    Structure(
        "columns",
        "say which is which, as in --columns text=2 or --columns left=2,hit=3,right=4",
        rf"^(?>\s*(?:{_LABEL} *\t+){{0,2}})[^\t]*\S *\t+ *\S|\S *\t+ *\S[^\t]*[^\t:.)] *\t+ *\S"
        r"| \| [^|]* \| ",
        1 / 2,
        ("\t", " | "),
        short=True,
    ),
    Structure(
        "columns",
        "save it with tabs between them",
        # Typists leave wide spaces after a sentence or a speaker.
        r"[^\s.?!:] {3,}\S.*?[^\s.?!:] {3,}\S",
        1 / 2,
        ("   ",),
        short=True,
    ),
)
# By an element that it has.
_XML_STRUCTURES = {
    "annotation_document": "an ELAN file",
    **dict.fromkeys(("basic-transcription", "segmented-transcription"), "an EXMARaLDA file"),
    "alto": "ALTO, from OCR",
    "tmx": "a translation memory",
    **dict.fromkeys(("lemma", "pos", "postag"), "tokens with their lemmas or tags"),
}
_SAMPLE_ROWS, _LONGEST_ROW, _SAMPLE_ELEMENTS = 100, 500, 2_000


def _refuse(source: Source, name: str, way_on: str, plain: bool = True) -> NoReturn:
    as_it_is = "; or give --plain to read all of it as prose" if plain else ""
    raise SenseTaggerError(f"{source} looks like {name}, not running text; {way_on}{as_it_is}.")


def check_is_prose(head: str, source: Source) -> None:
    rows = [row[:_LONGEST_ROW] for row in head.split("\n") if row.strip()]
    # The lines come from all over the head, since a book may begin with a table of contents.
    sample = rows if len(rows) <= _SAMPLE_ROWS else random.Random(0).sample(rows, _SAMPLE_ROWS)
    joined = "\n".join(sample)
    for name, way_on, sign, share, traces, short in _STRUCTURES:
        pattern, least = re.compile(sign), max(share * len(sample), 1)
        if not share:
            fits = bool(rows and pattern.match(rows[0]))
        else:
            possible = sum(map(joined.count, traces)) > least
            found = list(filter(pattern.search, sample)) if possible else []
            fits = len(found) > least and not (short and sum(map(len, found)) < share * len(joined))
        if fits:
            _refuse(source, name, way_on)


def check_is_prose_xml(root: Element, source: Source) -> None:
    elements = list(islice(root.iter(), _SAMPLE_ELEMENTS))
    for element in elements:
        name = _XML_STRUCTURES.get(tag_of(element).lower())
        if name and (element is root or (element.text or "").strip()):
            _refuse(source, name, _AS_TEXT, plain=False)
    repeated = sum(len(text_of(one)) for one in elements if len(one) > 1 and _repeats_itself(one))
    if 2 * repeated > sum(len(f"{one.text or ''}{one.tail or ''}".strip()) for one in elements):
        _refuse(source, "XML that gives its text more than once", _AS_TEXT, plain=False)


def _repeats_itself(element: Element) -> bool:
    """Whether two kinds of its children spell the same text, as a sentence and its tokens do."""
    by_tag: dict[str, list[str]] = defaultdict(list)
    for child in islice(element, _SAMPLE_ELEMENTS):
        by_tag[tag_of(child)] += islice(child.itertext(), _SAMPLE_ELEMENTS)
    texts = [text for parts in by_tag.values() if (text := re.sub(r"\W+", "", "".join(parts)))]
    return len(set(texts)) < len(texts)
