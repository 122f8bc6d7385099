"""A round as a spreadsheet, for people who work in Excel or cannot reach Doccano."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sense_tagger.annotation.doccano.server import DEFAULT_ANNOTATOR
from sense_tagger.annotation.rounds import OpenRound
from sense_tagger.corpus.results import LICENSED
from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.lines import UNSURE
from sense_tagger.tables.round_workbook import Passage, write_round_workbook
from sense_tagger.tables.table import DROP_DOWN, check_holds_no_answers, check_suffix, write_table
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.opening import check_outside
from sense_tagger.workspace.rounds import (
    SHEET,
    WAITING,
    Project,
    Sending,
    State,
    read_projects,
    read_sendings,
    save_project,
    save_sendings,
)

ROUND = "round"
_SUFFIXES = (".xlsx", ".csv", ".tsv")
_SHOWN_LEFT, _SHOWN_RIGHT = 240, 200
_HOW_TO = (
    f"Answer in the column {DROP_DOWN}, from the top down. To agree with a pre-label, choose it "
    f"there. Choose '{UNSURE}' if you cannot tell: a row left empty makes the result less precise."
)


class _Row(NamedTuple):
    dataset: Dataset
    project: Project
    sending: Sending


def _file_of(path: Path, annotator: str, team: Sequence[str]) -> Path:
    if len(team) < 2:
        return path
    return path.with_stem(path.stem + "-" + re.sub(r"[^\w.-]+", "_", annotator))


def check_sheet(datasets: Sequence[Dataset], path: Path, team: Sequence[str]) -> None:
    """Refuse before a round is stored what could not be written."""
    check_suffix(path, _SUFFIXES)
    check_outside([datasets[0].corpus], path)
    files = [_file_of(path, annotator, team) for annotator in team]
    if len({file.name.lower() for file in files}) < len(files):
        raise SenseTaggerError("Two annotators' files would have one name; call them differently.")
    for file in files:
        check_holds_no_answers(file)


def next_sheet(last: Path) -> Path:
    """After round.xlsx comes round-2.xlsx: the first such name that no file begins with."""
    stem, number = re.fullmatch(r"(.*?)(?:-(\d{1,3}))?", last.stem, re.S).groups()  # type: ignore[union-attr]
    taken = [path.name for path in last.parent.glob(f"*{last.suffix}")]
    names = (last.with_stem(f"{stem}-{n}") for n in count(int(number or 1) + 1))
    return next(
        path
        for path in names
        if not any(name == path.name or name.startswith(f"{path.stem}-") for name in taken)
    )


def _from_markdown(text: str) -> Iterator[Sequence[str]]:
    """A row for each paragraph, and for each row of a table."""
    for paragraph in re.sub(r"[*`]|^#+ ", "", text, flags=re.M).split("\n\n"):
        if paragraph.lstrip().startswith("|"):
            rows = (row.strip(" |") for row in paragraph.splitlines() if row.strip(" |-:"))
            yield from ([cell.strip() for cell in row.split("|", 2)] for row in rows)
        elif paragraph.strip():
            yield "", " ".join(paragraph.split())


def _guideline(rows: Sequence[_Row]) -> Iterator[Sequence[str]]:
    yield "word", "choice", "meaning", "examples"
    yield "", "how to answer", _HOW_TO
    for word in {row.dataset.word.name: row.dataset.word.as_offered for row in rows}.values():
        own = (row.project for row in rows if row.dataset.word.name == word.name)
        for name, names in {k: v for project in own for k, v in project.choices.items()}.items():
            senses = [sense for sense in word.senses if sense.name in word.remaining(names)]
            meanings = (f"{s.name}: {s.meaning}" if s.meaning else s.name for s in senses)
            examples = (example for sense in senses for example in sense.examples[:1])
            meaning = "\n".join(meanings) or "the passage does not tell"
            yield word.name, name, meaning, "\n".join(examples)
        yield from ((word.name, *cells) for cells in _from_markdown(word.guideline))


def _write(path: Path, annotator: str, rows: Sequence[_Row]) -> None:
    is_workbook = path.suffix.lower() == ".xlsx"
    licensed = rows[0].dataset.licensed
    records: list[dict[str, object]] = [
        {
            "id": sending.line.id,
            **({"passage": shown, "target": shown.target} if is_workbook else shown._asdict()),
            "pre_label": sending.pre_label,
            DROP_DOWN: None,
            "remark": sending.remark or None,
            # A text file has no drop-down to show them.
            "choices": None if is_workbook else " | ".join(project.choices),
            "word": dataset.word.name,
            "corpus": dataset.corpus.name,
            ROUND: sending.round,
            "annotator": None if annotator == DEFAULT_ANNOTATOR else annotator,
            LICENSED: licensed or None,
        }
        for dataset, project, sending in rows
        for shown in [Passage(*sending.line.excerpt(_SHOWN_LEFT, _SHOWN_RIGHT))]
    ]
    optional = ("remark", "choices", "annotator", LICENSED)
    unused = {c for c in optional if not any(r[c] for r in records)}
    header = [column for column in records[0] if column not in unused]
    table = ([record[column] for column in header] for record in records)
    if not is_workbook:
        write_table(path, header, table)
        return
    with written_whole(path) as draft:
        choices = [list(row.project.choices) for row in rows]
        write_round_workbook(draft, header, table, choices, _guideline(rows))


def write_sheets(datasets: Sequence[Dataset], path: Path, team: Sequence[str]) -> list[OpenRound]:
    """Write every line that waits, in a file for each annotator and in the order of its round."""
    waiting: dict[str, list[_Row]] = defaultdict(list)
    for dataset in datasets:
        projects = {project.id: project for project in read_projects(dataset)}
        for sending in read_sendings(dataset):
            if sending.state in WAITING:
                project = projects[sending.project]
                waiting[project.annotator].append(_Row(dataset, project, sending))
    team, rounds = list(dict.fromkeys([*team, *waiting])), list[OpenRound]()
    if waiting:
        check_sheet(datasets, path, team)
    for annotator, rows in waiting.items():
        _write(file := _file_of(path, annotator, team), annotator, rows)
        workspace = rows[0].dataset.workspace
        own = [row for row in rows if row.project.server == SHEET]
        for row in own:
            row.project.file, row.sending.state = str(file), State.OPEN
        with workspace.transaction():
            save_sendings(workspace, (row.sending for row in own))
            for project in {row.project.id: row.project for row in own}.values():
                save_project(workspace, project)
        sizes = Counter(row.dataset.word.name for row in rows)
        rounds += (OpenRound(word, "", size, annotator, str(file)) for word, size in sizes.items())
    return rounds
