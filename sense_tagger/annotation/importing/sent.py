"""Find the sending that a row of a round's sheet answers."""

from collections import defaultdict
from typing import NamedTuple

from sense_tagger.annotation.sheets import ROUND
from sense_tagger.corpus.rows import TableRow
from sense_tagger.tables.table import column_key
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import SHEET, Project, Sending, read_projects, read_sendings


class Sent(NamedTuple):
    sending: Sending
    project: Project


class SentLines:
    def __init__(self) -> None:
        self._by_dataset: dict[tuple[str, str], dict[str, list[Sent]]] = {}

    def _of(self, dataset: Dataset) -> dict[str, list[Sent]]:
        if dataset.key not in self._by_dataset:
            projects = {project.id: project for project in read_projects(dataset)}
            by_line = self._by_dataset[dataset.key] = defaultdict(list)
            for sending in read_sendings(dataset):
                by_line[sending.line.id].append(Sent(sending, projects[sending.project]))
        return self._by_dataset[dataset.key]

    def find(
        self, dataset: Dataset, line: str, row: TableRow, annotator: str | None
    ) -> Sent | None:
        """By the row's round. A row without one can only answer a sheet's ordinary line."""
        cells = {column_key(name): cell.strip() for name, cell in row.document.cells.items()}
        sent = self._of(dataset).get(line, [])
        found = [each for each in sent if str(each.sending.round) == cells.get(ROUND)] or [
            each for each in sent if each.project.server == SHEET and not each.sending.kind.settles
        ]
        own = [
            each for each in found if each.project.annotator.lower() == (annotator or "").lower()
        ]
        readers = {each.project.annotator for each in found}
        return own[-1] if own else found[-1] if len(readers) == 1 else None
