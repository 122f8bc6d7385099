"""Work out what each line is to an estimate, from the blind order, the rounds and the labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sense_tagger.lines import HUMAN, Line
from sense_tagger.model.tagger import Tagger
from sense_tagger.statistics.shares.sheet import Answer, Row, Sheet, SheetDocument, Standing
from sense_tagger.words import Word
from sense_tagger.workspace.blind_order import BLIND, RANDOM, TRAINING, Place, read_order
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.index import corpus_size, read_cells, read_lines, read_summaries
from sense_tagger.workspace.labels import Labelling, decisions, read_labelling
from sense_tagger.workspace.rounds import WAITING, Kind, Sending, read_sendings, taken_since
from sense_tagger.workspace.store import Workspace

# A reach is never negative.
_CELL_OF_THE_REST = -1.0

Cells = Mapping[str, str]


def _called(word: Word, name: str | None) -> Answer:
    """A prediction names a sense or a group. With no model, any sense is possible."""
    return Answer(word.in_order(word.senses_called.get(name or "", word.sense_names)))


def _labels(word: Word, labelling: Labelling) -> dict[str, tuple[Answer, str]]:
    """By line, its answer and the origin of that."""
    found = {
        line: (Answer(word.in_order(label.senses), label.group), label.origin)
        for line, label in labelling.in_force.items()
    }
    for line in labelling.disputed:
        rivals = decisions(labelling.history[line])
        senses = {sense for label in rivals for sense in label.senses}
        found[line] = (Answer(word.in_order(senses), disputed=True), rivals[-1].origin)
    return found


class _Rounds:
    """How far annotators have got with what they were sent."""

    def __init__(self, sendings: Sequence[Sending]) -> None:
        sendings = [each for each in sendings if not each.kind.settles]
        self.first = {each.line.id: each for each in reversed(sendings)}
        answered = [(place, each) for place, each in enumerate(sendings) if each.answer]
        furthest = {each.project: place for place, each in answered}
        # Lines are sent in a random order, so those after the last answer are a random lot.
        self.unreached = {
            each.line.id
            for place, each in enumerate(sendings)
            if each.state in WAITING and place > furthest.get(each.project, -1)
        }
        self.last_begun = max((each.round for _, each in answered), default=0)

    def of_kind(self, kind: Kind) -> set[str]:
        return {line for line, each in self.first.items() if each.kind == kind}

    def not_begun(self, lines: Iterable[str]) -> set[str]:
        return {line for line in lines if self.first[line].round > self.last_begun}


def _before_the_open_round(
    order: Mapping[str, Place], rounds: _Rounds, taken: Mapping[str, str], tagger: Tagger | None
) -> dict[str, Place]:
    """Undo the choice of training lines that nobody has begun: the design before it holds.

    `taken` has the blind lines among them. They cannot measure a model that has learned them.
    """
    learned = tagger and not tagger.trained_on.isdisjoint(taken)
    if learned or not taken.keys() <= order.keys():
        return {}
    sent = rounds.not_begun(rounds.of_kind(Kind.UNCERTAIN) | rounds.of_kind(Kind.TYPICAL))
    roles = {**dict.fromkeys(sent & order.keys()), **taken}
    return {line: order[line]._replace(role=role) for line, role in roles.items()}


def _with_the_rest(word: Word, rows: Mapping[str, Row], rounds: _Rounds) -> dict[str, Row]:
    """`--all` sends lines in the random order, so whichever sample is larger speaks for those left.

    The model may have trained on the answered ones, so their strata are its answers at sending.
    """
    rest = [rows[line] for line in rounds.of_kind(Kind.REST) if line in rows]
    left = {row.id for row in rest if not row.label and row.id in rounds.unreached}
    answered = sum(row.label is not None for row in rest)
    if not left or answered <= sum(row.standing == Standing.BLIND for row in rows.values()):
        return {line: rows[line]._replace(standing=Standing.UNLABELLED) for line in left}
    return {
        row.id: row._replace(
            standing=Standing.BLIND
            if row.label
            else (Standing.WAITING if row.id in left else Standing.SKIPPED),
            predicted=_called(word, rounds.first[row.id].predicted),
            cell=_CELL_OF_THE_REST,
        )
        for row in rest
    }


def _catching_up(rows: Mapping[str, Row], rounds: _Rounds) -> dict[str, Standing]:
    """Waiting lines that rank before an earlier round's are from lines that were behind.

    They are no random lot of their cell, so until they are answered they count as skipped.
    """
    reached: dict[float, dict[int, float]] = defaultdict(dict)
    drawn = [(rows[line], rounds.first[line].round) for line in rounds.first if line in rows]
    for row, number in drawn:
        if row.standing == Standing.BLIND:
            reached[row.cell][number] = max(row.rank, reached[row.cell].get(number, 0))
    return {
        row.id: Standing.SKIPPED
        for row, number in drawn
        if row.standing == Standing.WAITING
        and any(earlier < number and rank > row.rank for earlier, rank in reached[row.cell].items())
    }


def _standing(place: Place, origin: str | None, all_count: bool, unreached: bool) -> Standing:
    if origin and (origin == HUMAN or place.role == RANDOM or all_count):
        return Standing.BLIND if place.role in (BLIND, RANDOM) else Standing.COUNTED
    if place.role == BLIND:
        return Standing.WAITING if unreached else Standing.SKIPPED
    return Standing.OUTSIDE if place.role == TRAINING else Standing.UNLABELLED


def _quotes(cell: str, line: Line) -> bool:
    passage, text = "".join(cell.split()), "".join(line.text.split())
    return " " in cell.strip() and (passage in text or text in passage)


def _own_cells(lines: Sequence[Line], cells: Mapping[str, Cells]) -> dict[str, Cells]:
    """By line id, the cells that describe it, without the columns that hold the corpus's text."""
    rows = [(line, cells[line.id]) for line in lines if line.id in cells]
    filled = Counter(name for _, row in rows for name in row)
    quoting = Counter(name for line, row in rows for name in row if _quotes(row[name], line))
    kept = {name for name in filled if 2 * quoting[name] < filled[name]}
    return {line.id: {name: row[name] for name in row if name in kept} for line, row in rows}


def read_sheet(workspace: Workspace, corpus: Corpus, word: Word, tagger: Tagger | None) -> Sheet:
    about = (workspace, corpus, word)
    lines = list(read_lines(workspace, corpus, [word]))
    order, labelling = read_order(*about), read_labelling(*about)
    labels, rounds = _labels(word, labelling), _Rounds(read_sendings(*about))
    names = [each.sense for each in tagger.predict(lines)] if tagger else [None] * len(lines)
    predictions = {name: _called(word, name) for name in set(names)}
    order |= _before_the_open_round(order, rounds, taken_since(*about, rounds.last_begun), tagger)
    # A table of labels is what its labels say, whoever gave them.
    is_label_table = corpus.path is None and order.keys() <= labels.keys()
    rows = {}
    for line, name in zip(lines, names, strict=True):
        place, (label, origin) = order[line.id], labels.get(line.id, (None, None))
        standing = _standing(place, origin, is_label_table, line.id in rounds.unreached)
        if standing not in (Standing.BLIND, Standing.COUNTED):
            label = origin = None
        rows[line.id] = Row(
            line.id,
            line.doc,
            standing,
            predictions[name],
            label,
            origin,
            place.rank,
            place.reach,
            bool(line.in_note),
        )
    for line_id, standing in _catching_up(rows, rounds).items():
        rows[line_id] = rows[line_id]._replace(standing=standing)
    rows |= _with_the_rest(word, rows, rounds)

    is_excerpt = corpus_size(workspace, corpus).words is None
    guidelines = {label.guideline for label in labelling.in_force.values()}
    return Sheet(
        corpus.name,
        tagger.name if tagger else None,
        list(rows.values()),
        {
            key: SheetDocument(each.meta, None if is_excerpt or corpus.random else each.words)
            for key, each in read_summaries(workspace, corpus).items()
        },
        _own_cells(lines, read_cells(workspace, corpus)),
        is_sample=corpus.random or (is_excerpt and not is_label_table),
        seed=corpus.seed,
        guidelines=tuple(sorted(guidelines - {""})),
    )
