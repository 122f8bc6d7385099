"""A dataset's draws in the cells of a label export, so that its sample survives the move."""

import base64
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from sense_tagger.errors import check_format
from sense_tagger.lines import digest, wording_of
from sense_tagger.workspace.corpora import mark_complete
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draw_store import (
    Frames,
    add_draw,
    read_draws,
    set_source_documents,
    source_documents,
)
from sense_tagger.workspace.draws import Draw, Role, empty_frame, pack_frame, unpack_frame
from sense_tagger.workspace.sample import Sample, is_a_sample

FORMAT = 2
# A cell of Excel holds 32,767 characters.
_CELL_CHARACTERS = 30_000
_MOST_BYTES = 1_000_000_000
_CELL = re.compile(r"part (\d{1,6}) of (\w+): (\S+)")


def pack_draws(dataset: Dataset) -> list[str]:
    """As many cells as it takes. They hold ids and numbers, and none of the corpus's text."""
    if not (draws := read_draws(dataset)):
        return []
    documents = {line.id: line.doc for line in dataset.lines()} | source_documents(dataset)
    frames = Frames(dataset)
    lines = sorted({*frames.lines, *documents})
    numbers = {line: number for number, line in enumerate(lines)}
    content = {
        "format": FORMAT,
        "is_sample": is_a_sample(dataset),
        "lines": lines,
        "documents": [documents.get(line, "") for line in lines],
        "draws": [draw.renaming(numbers.__getitem__).to_dict() for draw in draws],
        "frames": [base64.b64encode(pack_frame(x)).decode() for x in frames.of(lines)],
    }
    text = base64.b64encode(zlib.compress(json.dumps(content).encode())).decode()
    starts, whole = range(0, len(text), _CELL_CHARACTERS), digest(text, 10)
    return [
        f"part {n} of {whole}: {text[x : x + _CELL_CHARACTERS]}" for n, x in enumerate(starts, 1)
    ]


def _contents(cells: Iterable[str]) -> list[dict[str, Any]]:
    """Those that the cells hold whole, in whatever order the rows have been put."""
    parts: dict[str, dict[int, str]] = defaultdict(dict)
    for found in filter(None, (_CELL.fullmatch(cell.strip()) for cell in cells)):
        parts[found[2]][int(found[1])] = found[3]
    texts = {whole: "".join(own[n] for n in sorted(own)) for whole, own in parts.items()}
    return [
        json.loads(zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES))
        for whole, text in texts.items()
        if digest(text, 10) == whole
    ]


def _as_called_here(dataset: Dataset, lines: list[str]) -> list[str]:
    """A file may have another name here. Its lines are known by their wording, if that is clear."""
    here, theirs = set(dataset.line_ids()), set(lines)
    lost, new = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for ids, by_wording in ((theirs - here, lost), (here - theirs, new)):
        for line in ids:
            by_wording[wording_of(line)].append(line)
    renamed = {old[0]: new[w][0] for w, old in lost.items() if len(old) == len(new[w]) == 1}
    return [renamed.get(line, line) for line in lines] if dataset.corpus.path else lines


def unpack_draws(dataset: Dataset, cells: Iterable[str]) -> bool:
    """Add the draws that the dataset lacks. False if the cells hold none, or not all parts."""
    contents = _contents(cells)
    for content in contents:
        check_format(content["format"], FORMAT, "This export")
        lines = _as_called_here(dataset, content["lines"])
        known = {draw.key for draw in read_draws(dataset)}
        pairs = zip(map(Draw.from_dict, content["draws"]), content["frames"], strict=True)
        new = [(draw, frame) for draw, frame in pairs if draw.key not in known]
        for draw, frame in new:
            rows = unpack_frame(base64.b64decode(frame), len(lines))
            add_draw(dataset, draw.renaming(lines.__getitem__), lines, rows)
        if new and not dataset.corpus.path:
            set_source_documents(dataset, dict(zip(lines, content["documents"], strict=True)))
            mark_complete(dataset.workspace, dataset.corpus, not content["is_sample"])
    return bool(contents)


def draw_from_format_1(dataset: Dataset, roles: Mapping[str, str]) -> None:
    """An export of format 1 has each labelled line's role, but not its chance."""
    from sense_tagger.statistics.randomness import likely_chances

    known = Sample(dataset).roles
    roles = {line: role for line, role in roles.items() if line not in known}
    if not (taken := {line for line, role in roles.items() if role in (Role.BLIND, Role.RANDOM)}):
        return
    counted = {line for line, role in roles.items() if role == Role.TRAINING}
    lines = [line for line in dataset.lines() if line.id not in counted and line.id not in known]
    frame = empty_frame(len(lines))
    if lines:
        traits = zip(*((x.id in taken, x.doc, x.target.lower()) for x in lines), strict=True)
        frame["chance"], frame["stratum"] = likely_chances(*traits), 0
    kind = Role.BLIND if Role.BLIND in roles.values() else Role.RANDOM
    draw = Draw(kind, sorted(taken), counted=sorted(counted))
    add_draw(dataset, draw, [line.id for line in lines], frame)
