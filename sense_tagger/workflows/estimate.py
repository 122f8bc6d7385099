"""`estimate`: each group's share of a word's uses, with an interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.plans import plan_for
from sense_tagger.annotation.rounds import OpenRound
from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.loop.evidence import Gathered, evidence_of, gather_evidence
from sense_tagger.model.device import using_device
from sense_tagger.report.figures import PICTURE_SUFFIXES
from sense_tagger.report.share_latex import share_latex
from sense_tagger.report.share_tables import COLUMNS, share_rows
from sense_tagger.statistics.shares.comparisons import between_words
from sense_tagger.statistics.shares.evidence import WordEvidence
from sense_tagger.statistics.shares.findings import estimate_words
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.statistics.shares.records import Difference, WordEstimate
from sense_tagger.statistics.shares.snapshot import SUFFIX, read_snapshot, write_snapshot
from sense_tagger.tables.table import TABLE_SUFFIXES, check_suffix, write_table
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import CorpusNames, WordNames, check_outside
from sense_tagger.workspace.store import WorkspacePath, open_workspace

_LATEX = ".tex"


@dataclass(frozen=True)
class Estimate:
    query: Query
    words: list[WordEstimate]
    # Between words that share a group.
    differences: list[Difference]
    # Whether it was worked out from a snapshot.
    frozen: bool = False
    # The file that the finding was frozen in.
    snapshot: str | None = None
    # The charts and tables that were written.
    outputs: list[str] = field(default_factory=list)
    # By corpus, where lines wait for a finer label.
    rounds: dict[str, list[OpenRound]] = field(default_factory=dict)
    # The corpus and word of each dataset whose last round was a spreadsheet.
    by_sheet: list[tuple[str, str]] = field(default_factory=list)


def _send_for_finer_labels(
    gathered: Sequence[Sequence[Gathered]], found: Estimate
) -> dict[str, list[OpenRound]]:
    # Imported here because choosing lines loads scikit-learn, which estimating does without.
    from sense_tagger.loop.delivery import deliver, later_sheet
    from sense_tagger.loop.next_round import NextRound

    datasets = {each.dataset.key: each.dataset for own in gathered for each in own}
    rounds = dict[str, list[OpenRound]]()
    for word in found.words:
        for corpus, ids in word.need_finer.items():
            dataset = datasets[corpus, word.word]
            plan, servers = (
                plan_for(dataset, output=later_sheet([dataset])),
                Servers(dataset.workspace),
            )
            next_round = NextRound(dataset, plan, None)
            next_round.add_finer(ids)
            next_round.store(servers)
            rounds.setdefault(corpus, []).extend(deliver([(dataset, plan)], servers))
    return rounds


def _estimate(evidence: WordEvidence, query: Query) -> Estimate:
    words = estimate_words(evidence, query)
    return Estimate(query, words, between_words(words))


def _write(path: Path, words: Sequence[WordEstimate]) -> None:
    if (suffix := path.suffix.lower()) in TABLE_SUFFIXES:
        write_table(path, COLUMNS, share_rows(words))
        return
    with written_whole(path) as draft:
        if suffix == _LATEX:
            draft.write_text(share_latex(words), encoding="utf-8")
        else:
            # Imported here because Matplotlib is slow to load.
            from sense_tagger.report.share_chart import chart_files

            draft.write_bytes(chart_files(words, [suffix])[suffix])


def _thaw(path: Path, words: WordNames) -> tuple[WordEvidence, Query]:
    evidence, query = read_snapshot(path)
    frozen = {word.name.lower(): (word, corpora) for word, corpora in evidence}
    names = [name.lower() for name in as_list(words) or frozen]
    if missing := set(names) - frozen.keys():
        raise SenseTaggerError(f"{path} has no '{missing.pop()}'; choose from {', '.join(frozen)}.")
    return [frozen[name] for name in dict.fromkeys(names)], query


def estimate(
    corpora: CorpusNames,
    words: WordNames = None,
    *,
    output: str | Path | Sequence[str | Path] | None = None,
    by: str | None = None,
    where: Sequence[str] | str | None = None,
    regroup: Mapping[str, str] | Sequence[str] | str | None = None,
    group: str | None = None,
    notes: bool | None = None,
    margin: float | None = None,
    documents: bool | None = None,
    over_documents: bool | None = None,
    snapshot: str | Path | None = None,
    send_finer: bool = False,
    model: ModelName = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Estimate:
    """Estimate from corpora, or from one snapshot, whose own options hold where none is given.

    Each `output` is a chart or a table, by its extension.
    """

    def asked_of(query: Query) -> Query:
        return query.changed(
            by=by,
            where=where,
            regroup=regroup,
            group=group,
            notes=notes,
            margin=margin,
            documents=documents,
            over_documents=over_documents,
        )

    query, outputs = asked_of(Query()), [Path(each) for each in as_list(output)]
    for path in outputs:
        if path.suffix.lower() == SUFFIX:
            raise SenseTaggerError(f"{path} would be no chart or table; use --snapshot for it.")
        check_suffix(path, (*PICTURE_SUFFIXES, *TABLE_SUFFIXES, _LATEX))
    if snapshot is not None:
        check_suffix(Path(snapshot), [SUFFIX])
    paths = [Path(name).expanduser() for name in as_list(corpora)]
    if any(path.suffix.lower() == SUFFIX and path.is_file() for path in paths):
        if len(paths) > 1 or send_finer or model:
            raise SenseTaggerError(
                "A snapshot stands alone; give it with no other corpus, --model or --send-finer."
            )
        evidence, saved = _thaw(paths[0], words)
        query = asked_of(saved)
        found = replace(_estimate(evidence, query), frozen=True)
    else:
        with using_device(device), open_workspace(workspace) as store:
            with_cells = bool(query.fields or snapshot)
            gathered = gather_evidence(store, corpora, words, model, with_cells, query.fields)
            evidence = evidence_of(gathered)
            datasets = [each.dataset for own in gathered for each in own]
            check_outside((dataset.corpus for dataset in datasets), *outputs)
            by_sheet = [dataset.key for dataset in datasets if plan_for(dataset).sheet]
            found = replace(_estimate(evidence, query), by_sheet=by_sheet)
            if send_finer:
                found = replace(found, rounds=_send_for_finer_labels(gathered, found))
    for path in outputs:
        _write(path, found.words)
    found = replace(found, outputs=list(map(str, outputs)))
    if snapshot is None:
        return found
    write_snapshot(Path(snapshot), evidence, found.query)
    return replace(found, snapshot=str(snapshot))
