"""Turn a table's rows into documents, each with the target that its row marks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os.path import commonprefix

from sense_tagger.corpus.columns import MARKED_TARGET, Layout
from sense_tagger.corpus.labelling_tools import is_tool_table, marks_a_target, tool_answers
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.lines import LINE_ID, Document, Span, digest

_SENTENCE_TAGS = re.compile(r"(?: ?</?[sS]>)+ ?")
_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_OPENERS, _CLOSERS = tuple("([{“‘«_—/"), tuple(".,;:!?)]}”’»'_—/")
# Each line carries its row's cells, so a whole book in one cell must stay behind.
_LONGEST_KEPT_TEXT = 5_000
_MOST_HIT_WORDS = 4


class RowProblem(Exception):
    """Why one row cannot be used. The rest of its table still can."""


@dataclass(frozen=True)
class TableRow:
    number: int
    # The cells whose meaning we know, by field. Only left and right keep their spaces.
    fields: Mapping[str, str]
    document: Document
    problem: str | None = None

    def __getitem__(self, field: str) -> str:
        return self.fields.get(field, "")

    @property
    def line_id(self) -> str | None:
        """The row's id, if it is one of ours."""
        return self["id"].lower() if LINE_ID.fullmatch(self["id"].lower()) else None


def read_rows(layout: Layout, each_answer: bool = False) -> Iterator[TableRow]:
    """With `each_answer`, a labelling tool's record gives a row for each span that it labels."""
    repeats: Counter[tuple[object, ...]] = Counter()
    from_tool = is_tool_table(layout.table)
    hit_words = _shared_opening(layout) if layout.hit_opens_right else 0
    for number, cells in layout.table.records():
        found = {field: cells[column] for field, column in layout.columns.items()}
        if layout.left_tokens:
            found |= _join_tokens(layout, cells)
        if hit_words:
            found |= _split_hit(found["right"], hit_words)
        answers: list[dict[str, str]] = [{}]
        if from_tool and (each_answer or marks_a_target(cells)):
            answers = tool_answers(cells)[: None if each_answer else 1]
        for answer in answers:
            yield _row(layout, number, found | answer, cells, repeats)


def _row(
    layout: Layout,
    number: int,
    found: Mapping[str, str],
    cells: Mapping[str, str],
    repeats: Counter[tuple[object, ...]],
) -> TableRow:
    fields = {f: cell if f in ("left", "right") else cell.strip() for f, cell in found.items()}
    text, problem = found.get("text", ""), None
    targets: tuple[Span, ...] | None = ()
    try:
        text, targets = _passage(found)
    except RowProblem as error:
        problem = str(error)
    key = fields.get("doc") or fields.get("id")
    if not key:
        wording = digest(_unspaced(text), 10)
        # Rows for two hits of a sentence, or for two annotators, are no repeats of each other.
        place = len(_unspaced(text[: targets[0][0]])) if targets else None
        repeats[same := (wording, place, fields.get("annotator"))] += 1
        key = f"{wording}.{repeats[same]}"
    kept = {
        column if layout.table.header else f"column {column}": cell
        for column, cell in cells.items()
        if len(cell) <= _LONGEST_KEPT_TEXT or column not in (layout.columns.get("text"), "tokens")
    }
    meta = standard_meta({f: fields.get(f, "") for f in ("title", "author", "year", "genre")})
    document = Document(key, text, meta, targets=targets, cells=kept, excerpt=True)
    return TableRow(number, fields, document, problem)


def _unspaced(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).split())


def _passage(found: Mapping[str, str]) -> tuple[str, tuple[Span, ...] | None]:
    """A row's text, and its targets if it marks any."""
    hit = found.get("hit", "").strip()
    if "left" in found and "right" in found and "hit" in found:
        if not hit:
            if found["left"].strip() or found["right"].strip():
                raise RowProblem("its hit is empty")
            return "", None
        return _joined(found["left"], found["hit"], found["right"])
    text = found.get("text", "")
    if start := found.get("start", "").strip():
        return text, (_at_offsets(text, start, found.get("end", "").strip()),)
    if MARKED_TARGET.search(text):
        return _unmarked(_SENTENCE_TAGS.sub(" ", text).strip())
    places = list(re.finditer(rf"(?<!\w){re.escape(hit)}(?!\w)", text, re.I)) if hit else []
    if len(places) > 1:
        raise RowProblem(f"'{hit}' occurs {len(places)} times; give start and end")
    return text, tuple(place.span() for place in places) or None


def _joined(left: str, hit: str, right: str) -> tuple[str, tuple[Span]]:
    """Concordancers differ in whether they keep the spaces round the hit."""
    left, hit, right = (_SENTENCE_TAGS.sub(" ", part) for part in (left, hit, right))
    hit = MARKED_TARGET.sub(lambda mark: mark[1] or mark[2], hit)
    if hit[:1].isspace() or not (left[-1:].isspace() or left.endswith(_OPENERS)):
        left += " "
    if hit[-1:].isspace() or not (right[:1].isspace() or right.startswith(_CLOSERS)):
        right = f" {right}"
    left, hit = left.lstrip(), hit.strip()
    return left + hit + right.rstrip(), ((len(left), len(left) + len(hit)),)


def _unmarked(marked: str) -> tuple[str, tuple[Span, ...]]:
    targets, removed = [], 0
    for mark in MARKED_TARGET.finditer(marked):
        start, length = mark.start() - removed, len(mark[1] or mark[2])
        targets.append((start, start + length))
        removed += len(mark[0]) - length
    return MARKED_TARGET.sub(lambda mark: mark[1] or mark[2], marked), tuple(targets)


def read_offset(cell: str) -> int:
    if not (number := re.fullmatch(r"([0-9]{1,12})(?:[.,]0+)?", cell)):
        raise RowProblem(f"the offset '{cell[:20]}' is not a whole number")
    return int(number[1])


def _at_offsets(text: str, start_cell: str, end_cell: str) -> Span:
    start = read_offset(start_cell)
    word = _WORD.match(text, start)
    end = read_offset(end_cell) if end_cell else word.end() if word else start
    # A stray space before the text may or may not have been counted.
    for shift in (0, len(text) - len(text.lstrip())):
        first, last = start + shift, end + shift
        if first < last <= len(text) and not (
            _in_a_word(text, first) or _in_a_word(text, last) or not text[first:last].strip()
        ):
            return first, last
    raise RowProblem(f"its offsets, {start} to {end}, do not enclose a word of its text")


def _in_a_word(text: str, place: int) -> bool:
    pair = text[max(place - 1, 0) : place + 1]
    # Chinese, Japanese and Thai letters have no case, and their words no spaces between them.
    return len(pair) == 2 and all(letter.islower() or letter.isupper() for letter in pair)


def _join_tokens(layout: Layout, cells: Mapping[str, str]) -> dict[str, str]:
    size = cells.get("hit_size", "").strip()
    more = int(size) - 1 if re.fullmatch("[1-9]", size) else 0
    parts = {
        "left": layout.left_tokens,
        "hit": ["R0", *layout.right_tokens[:more]],
        "right": layout.right_tokens[more:],
    }
    # A token brings the space after it, unless a spreadsheet has trimmed that.
    spaced = {c: cell + " " * cell[-1:].isalnum() for c, cell in cells.items()}
    return {part: "".join(map(spaced.__getitem__, columns)) for part, columns in parts.items()}


def _shared_opening(layout: Layout) -> int:
    """How many words the hit has, judged by those with which every row begins."""
    rights = (cells[layout.columns["right"]] for _, cells in layout.table.records())
    openings = [_WORD.findall(right[:200].lower())[:_MOST_HIT_WORDS] for right in rights]
    return max(len(commonprefix(openings)), 1)


def _split_hit(right: str, hit_words: int) -> dict[str, str]:
    words = list(_WORD.finditer(right[:200]))[:hit_words]
    end = words[-1].end() if words else 0
    return {"hit": right[:end], "right": right[end:]}
