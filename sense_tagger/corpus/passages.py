"""A row's text and its target, in each of the ways that tables have of giving them."""

import re
from collections.abc import Callable, Iterable, Mapping
from os.path import commonprefix
from statistics import mode

from sense_tagger.corpus.columns import Layout
from sense_tagger.corpus.layouts import ANGLED_TARGET, MARKED_TARGET, most
from sense_tagger.corpus.tagged_words import tag_remover
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Span

Passage = tuple[str, tuple[Span, ...] | None]

_SENTENCE_TAGS = re.compile(r"(?: ?</?[sS]>)+ ?")
# What concordancers show of a corpus's own structure.
_STRUCTURE_TAGS = re.compile(r"(?: ?</?(?:[phug]|doc|text|head|div)(?: [^<>]*+)?/?>)+ ?")
_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_OPENERS, _CLOSERS = tuple("([{“‘«_—/"), tuple(".,;:!?)]}”’»'_—/")
_MOST_HIT_WORDS = 4
# Excel takes 31:34 for a time, and gives it seconds.
_TWO_OFFSETS = re.compile(r"(?:c?\(|\[)?\s*(\d+)\s*[:,;– -]\s*(\d+)(?::00)?\s*[)\]]?")
_TAGGED_HIT = re.compile(r"\w[_/|]\w")
# Sketch Engine sets a token's attributes off by a space: "saw /VVD/see".
_BEFORE_ATTRIBUTES = re.compile(r" (?=/\S)")
_REST_OF_TOKEN = re.compile(r"\S*")
_TEXTS = ("text", "left", "hit", "right")


class RowProblem(Exception):
    """Why one row cannot be used. The rest of its table still can."""


class Passages:
    """Reads each row by what only the whole table shows, such as that its words are tagged."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._hit_words = _shared_opening(layout) if layout.hit_opens_right else 0
        self._angled = most(layout.sample("text"), ANGLED_TARGET.search)
        self._tokens = _tokens_in_a_line(layout) if layout.centred else 0
        contexts = (cell for field in ("text", "left", "right") for cell in layout.sample(field))
        self._untag = _tag_remover(contexts)
        hits = [_BEFORE_ATTRIBUTES.sub("", hit) for hit in layout.sample("hit")]
        tagged = most(hits, _TAGGED_HIT.search)
        self._untag_hit = _tag_remover(hits) if tagged else None

    def read(self, fields: Mapping[str, str], cells: Mapping[str, str]) -> Passage:
        found = dict(fields)
        if self._layout.left_tokens:
            found |= _join_tokens(self._layout, cells)
        if self._angled:
            found["text"] = ANGLED_TARGET.sub(r"<<<\1>>>", found["text"])
        if self._tokens:
            found |= _round_the_centre(found["text"], self._tokens)
        if both := _TWO_OFFSETS.fullmatch(found.get("start") or found.get("offsets", "").strip()):
            found |= {} if found.get("end") else {"start": both[1], "end": both[2]}
        if self._untag:
            found |= _untagged(found, self._untag)
        elif self._untag_hit:
            found["hit"] = self._untag_hit(found["hit"])
        if self._layout.concordancer and not found.get("start"):
            found |= {f: _STRUCTURE_TAGS.sub(" ", found[f]) for f in _TEXTS if f in found}
        if self._hit_words:
            found |= _split_hit(found["right"], self._hit_words)
        return _passage(found)


def _tag_remover(cells: Iterable[str]) -> Callable[[str], str] | None:
    untag = tag_remover(_BEFORE_ATTRIBUTES.sub("", " ".join(cells)))
    return (lambda cell: untag(_BEFORE_ATTRIBUTES.sub("", cell))) if untag else None


def _untagged(found: Mapping[str, str], untag: Callable[[str], str]) -> dict[str, str]:
    if found.get("start") and "left" not in found:
        # The offsets count the tags, so the text is cut first.
        text = found["text"]
        start, end = _at_offsets(text, found["start"].strip(), found.get("end", "").strip())
        end += len(_REST_OF_TOKEN.findall(text, end, end + 200)[0])
        found = {"left": text[:start], "hit": text[start:end], "right": text[end:]}
    return {field: untag(found[field]) for field in _TEXTS if field in found}


def _tokens_in_a_line(layout: Layout) -> int:
    lines = layout.sample("text")
    tokens = mode(len(line.split()) for line in lines)
    if not most(lines, lambda line: len(line.split()) == tokens) or tokens % 2 == 0:
        column = layout.table.columns.index(layout.columns["text"]) + 1
        raise SenseTaggerError(
            f"{layout.table.name} looks like a CQPweb concordance that does not mark its hits; "
            "download it again with the hits marked <<< so >>> or in a column of their own, or "
            f"take every use in each row with --columns text={column}."
        )
    return tokens


def _round_the_centre(line: str, tokens: int) -> dict[str, str]:
    if len(words := line.split()) != tokens:
        raise RowProblem("its hit is not marked, and it is not as long as the other lines")
    centre = tokens // 2
    left, right = " ".join(words[:centre]), " ".join(words[centre + 1 :])
    return {"left": f"{left} ", "hit": words[centre], "right": f" {right}"}


def _passage(found: Mapping[str, str]) -> Passage:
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
    hit = ANGLED_TARGET.sub(_marked, MARKED_TARGET.sub(_marked, hit))
    if hit[:1].isspace() or not (left[-1:].isspace() or left.endswith(_OPENERS)):
        left += " "
    if hit[-1:].isspace() or not (right[:1].isspace() or right.startswith(_CLOSERS)):
        right = f" {right}"
    left, hit = left.lstrip(), hit.strip()
    return left + hit + right.rstrip(), ((len(left), len(left) + len(hit)),)


def _marked(mark: re.Match[str]) -> str:
    return "".join(mark.groups(""))


def _unmarked(marked: str) -> tuple[str, tuple[Span, ...]]:
    targets, removed = [], 0
    for mark in MARKED_TARGET.finditer(marked):
        start, length = mark.start() - removed, len(_marked(mark))
        targets.append((start, start + length))
        removed += len(mark[0]) - length
    return MARKED_TARGET.sub(_marked, marked), tuple(targets)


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
