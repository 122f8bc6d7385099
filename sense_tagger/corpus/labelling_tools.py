"""The files of labelling tools: their answers as a table's fields, and our lines as theirs."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sense_tagger.corpus.layouts import OLD_DOCCANO_TEXT
from sense_tagger.lines import MODEL, UNSURE, Line, Span
from sense_tagger.tables.table import DROP_DOWN, Table
from sense_tagger.words import Word

_DOCCANO_KEYS = ("label", "labels", "entities", "cats")
_PRODIGY_KEYS = ("accept", "answer", "spans", "options")
# Prodigy's db-in marks every record as accepted. Only its annotation page adds these.
_SEEN_IN_PRODIGY = ("_view_id", "_session_id", "_annotator_id", "_timestamp")
_SHOWN = "shown"


def is_tool_table(table: Table) -> bool:
    keys = {*_DOCCANO_KEYS, *_PRODIGY_KEYS}
    return table.name.lower().endswith(".jsonl") and not keys.isdisjoint(table.columns)


def marks_a_target(cells: Mapping[str, str]) -> bool:
    """Spans may be names or anything else, unless the record asks a question about one."""
    return any(cells.get(key) for key in ("accept", "options", _SHOWN))


def _listed(cell: str) -> list[Any]:
    try:
        value = json.loads(cell) if cell.startswith("[") else [cell] if cell else []
    except (ValueError, RecursionError):
        return [cell]
    return value


def _span(item: Any) -> dict[str, str] | None:
    if isinstance(item, dict):
        start, end = (item.get(key, item.get(f"{key}_offset")) for key in ("start", "end"))
        # Label Studio gives a span a list of labels.
        names = item["labels"] if isinstance(item.get("labels"), list) else [item.get("label", "")]
        item = [start, end, "|".join(map(str, names))]
    if isinstance(item, list) and len(item) == 3:
        return dict(zip(("start", "end", "sense"), map(str, item), strict=True))
    return None


def _in_characters(span: dict[str, str], text: str) -> dict[str, str]:
    """Doccano counts UTF-16 units, of which an emoji has two."""
    units = text.encode("utf-16-le")
    return span | {
        edge: str(len(units[: 2 * int(span[edge])].decode("utf-16-le", "ignore")))
        for edge in ("start", "end")
        if len(units) > 2 * len(text) and span[edge].isdecimal()
    }


def underline(text: str, start: int, target: str) -> Span:
    """The target's offsets as Doccano counts them."""
    before, length = (len(part.encode("utf-16-le")) // 2 for part in (text[:start], target))
    return before, before + length


def tool_answers(cells: Mapping[str, str]) -> list[dict[str, str]]:
    """The fields start, end and sense, for each answer in a record. There is at least one."""
    text = cells.get("text") or cells.get(OLD_DOCCANO_TEXT, "")
    given = [item for key in _DOCCANO_KEYS for item in _listed(cells.get(key, ""))]
    spans = [_in_characters(span, text) for span in map(_span, given) if span]
    spans += filter(None, map(_span, _listed(cells.get("spans", ""))))
    choices = [item for item in given if isinstance(item, str)]
    if chose := bool(cells.get("accept") or cells.get("options")):
        choices = _listed(cells.get("accept", ""))
    whole = {"sense": "|".join(map(str, choices))} if choices or not cells.get("sense") else {}
    answers = [span | whole if choices or chose else span for span in spans] or [whole]
    if cells.get("answer", "") not in ("", "accept"):
        return [answers[0] | {"sense": ""}]
    return _against_what_was_shown(cells, answers) if cells.get(_SHOWN) else answers


def cell_answers(fields: Mapping[str, str]) -> list[dict[str, str]]:
    """As `tool_answers`, for a sense's cell that holds JSON, as in Label Studio's CSV."""
    cell = fields.get("sense", "").strip()
    if cell.startswith(("[", "{")):
        # pandas writes a list as Python does.
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                value = parse(cell)
                items = value if isinstance(value, list) else [value]
                if all(isinstance(item, str | int) for item in items):
                    return [{"sense": "|".join(map(str, items))}]
                return [_answer(item) for item in items]
    return [{}]


def _answer(item: Any) -> dict[str, str]:
    if isinstance(item, dict):
        item = item.get("value", item)
    if isinstance(item, dict) and (names := item.get("labels") or item.get("choices")):
        offsets = {edge: str(item[edge]) for edge in ("start", "end") if edge in item}
        return offsets | {"sense": names if isinstance(names, str) else "|".join(names)}
    if (span := _span(item)) and span["sense"]:
        return span
    raise ValueError("no answer")


def _against_what_was_shown(
    cells: Mapping[str, str], answers: list[dict[str, str]]
) -> list[dict[str, str]]:
    """In a record that we wrote, only what a person has changed or accepted is her decision."""
    start = cells.get("start", "")
    elsewhere = [answer for answer in answers if answer.get("start", start) != start]
    senses = [answer.get("sense", "") for answer in answers if answer not in elsewhere]
    # Doccano lets a new label lie on top of the one that was shown.
    shown = set(cells[_SHOWN].split("|"))
    changed = "|".join(sense for sense in senses if sense and set(sense.split("|")) != shown)
    accepted = cells.get("answer") and any(cells.get(key) for key in _SEEN_IN_PRODIGY)
    own = changed or (cells[_SHOWN] if accepted and any(senses) else "")
    if not changed and cells.get("source") != MODEL:
        own = ""
    foreign = {"id": "", "source": "", "group": "", "perceptual": "", "word": ""}
    return [{"sense": cells[_SHOWN], DROP_DOWN: own}, *(a | foreign for a in elsewhere)]


def _record(line: Line, sense: str, columns: Mapping[str, object]) -> dict[str, object]:
    start = len(line.left)
    # Doccano exports an id of its own.
    ours = {"text": line.text, "line_id": line.id, "start": start, "end": start + len(line.target)}
    return {**ours, _SHOWN: sense, **columns}


def doccano_record(line: Line, sense: str, columns: Mapping[str, object]) -> dict[str, object]:
    """For a sequence labelling project."""
    span = underline(line.text, len(line.left), line.target)
    return _record(line, sense, columns) | {"label": [[*span, sense]]}


def prodigy_record(
    line: Line, sense: str, word: Word, columns: Mapping[str, object]
) -> dict[str, object]:
    """For the choice interface."""
    record = _record(line, sense, columns)
    options = dict.fromkeys((*word.groups, *word.sense_names, UNSURE))
    return record | {
        "spans": [{"start": record["start"], "end": record["end"], "text": line.target}],
        "options": [{"id": name, "text": name} for name in options],
        "accept": sense.split("|"),
    }
