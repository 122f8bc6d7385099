"""JSONL: one JSON object on each line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables.decoding import rows_of


def read_json_lines(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, row in enumerate(rows_of(text, name), 1):
        if not row.strip():
            continue
        try:
            record = json.loads(row)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise SenseTaggerError(
                f"Line {number} of {name} is not a JSON object, or is nested too deeply; mend or "
                "remove that line."
            )
        yield number, record


def write_json_lines(path: Path, records: Iterable[Mapping[str, object]]) -> None:
    # Many readers split lines at these three as well, so they are written as escapes.
    line_ends = {sign: f"\\u{ord(sign):04x}" for sign in "\x85\u2028\u2029"}
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        for record in records:
            row = json.dumps(record, ensure_ascii=False, default=lambda number: number.item())
            for sign, escape in line_ends.items():
                row = row.replace(sign, escape)
            file.write(f"{row}\n")
