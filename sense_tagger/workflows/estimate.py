"""`estimate`: each group's share of a word's uses, with an interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.rounds import OpenRound, plan_for
from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.loop.evidence import read_sheet
from sense_tagger.model.device import using_device
from sense_tagger.statistics.shares.findings import estimate_word
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.statistics.shares.questions import check_regrouping
from sense_tagger.statistics.shares.records import WordEstimate
from sense_tagger.statistics.shares.snapshot import SUFFIX, Evidence, read_snapshot, write_snapshot
from sense_tagger.tables.table import check_suffix
from sense_tagger.words import OTHER_WORD
from sense_tagger.workflows.training import current_tagger
from sense_tagger.workspace.corpora import known_corpora
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import (
    CorpusNames,
    WordNames,
    open_for_model,
)
from sense_tagger.workspace.rounds import Kind
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace


@dataclass(frozen=True)
class Estimate:
    query: Query
    words: list[WordEstimate]
    # Whether it was worked out from a snapshot.
    frozen: bool = False
    # The file that the finding was frozen in.
    snapshot: str | None = None
    # By corpus, where lines wait for a finer label.
    rounds: dict[str, list[OpenRound]] = field(default_factory=dict)


def gather_evidence(
    workspace: Workspace,
    corpora: CorpusNames,
    words: WordNames = None,
    model: ModelName = None,
) -> Evidence:
    """Each word that has senses, with a sheet for each corpus that uses it."""
    evidence = []
    for word, holding in open_for_model(workspace, corpora, words, model):
        if word.groups.keys() - {OTHER_WORD}:
            taggers = (current_tagger(workspace, each, word, model) for each in holding)
            pairs = zip(holding, taggers, strict=True)
            evidence.append((word, [read_sheet(workspace, c, word, t) for c, t in pairs]))
    if not evidence:
        raise SenseTaggerError(
            "No word here has senses to count; add some with: sense-tagger word add WORD --sense "
            "NAME"
        )
    return evidence


def estimate_from(evidence: Evidence, query: Query) -> Estimate:
    check_regrouping([word for word, _ in evidence], query.regroup)
    found = [estimate_word(word, sheets, query) for word, sheets in evidence]
    if not (found := [each for each in found if each.parts]):
        raise SenseTaggerError("No line meets these conditions; leave out a --where.")
    return Estimate(query, found)


def _send_for_finer_labels(workspace: Workspace, found: Estimate) -> dict[str, list[OpenRound]]:
    # Imported here because choosing lines loads scikit-learn, which estimating does without.
    from sense_tagger.loop.next_round import NextRound

    servers, rounds = Servers(workspace), dict[str, list[OpenRound]]()
    for each in found.words:
        word = workspace.words(each.word)[0]
        for name, ids in each.need_finer.items():
            corpus = known_corpora(workspace)[name]
            next_round = NextRound(workspace, corpus, word, plan_for(workspace, corpus, word), None)
            remarks = ((next_round.lines[line], "Which sense exactly?") for line in ids)
            next_round.add_settling(Kind.FINER, remarks)
            rounds.setdefault(name, []).extend(next_round.send(servers))
    return rounds


def _thaw(path: Path, words: WordNames) -> tuple[Evidence, Query]:
    evidence, query = read_snapshot(path)
    frozen = {word.name.lower(): (word, sheets) for word, sheets in evidence}
    names = [name.lower() for name in as_list(words) or frozen]
    if missing := set(names) - frozen.keys():
        raise SenseTaggerError(f"{path} has no '{missing.pop()}'; choose from {', '.join(frozen)}.")
    return [frozen[name] for name in dict.fromkeys(names)], query


def estimate(
    corpora: CorpusNames,
    words: WordNames = None,
    *,
    by: str | None = None,
    where: Sequence[str] | str | None = None,
    regroup: Mapping[str, str] | Sequence[str] | str | None = None,
    notes: bool | None = None,
    margin: float | None = None,
    over_documents: bool | None = None,
    snapshot: str | Path | None = None,
    send_finer: bool = False,
    model: ModelName = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Estimate:
    """Estimate from corpora, or from one snapshot, whose own options hold where none is given."""

    def asked_of(query: Query) -> Query:
        return query.changed(
            by=by,
            where=where,
            regroup=regroup,
            notes=notes,
            margin=margin,
            over_documents=over_documents,
        )

    query = asked_of(Query())
    if snapshot is not None:
        check_suffix(Path(snapshot), [SUFFIX])
    paths = [Path(name).expanduser() for name in as_list(corpora)]
    if any(path.suffix.lower() == SUFFIX and path.is_file() for path in paths):
        if len(paths) > 1 or send_finer or model:
            raise SenseTaggerError(
                "A snapshot stands alone; give it with no other corpus, --model or --send-finer."
            )
        evidence, saved = _thaw(paths[0], words)
        found = replace(estimate_from(evidence, asked_of(saved)), frozen=True)
    else:
        with using_device(device), open_workspace(workspace) as store:
            evidence = gather_evidence(store, corpora, words, model)
            found = estimate_from(evidence, query)
            if send_finer:
                found = replace(found, rounds=_send_for_finer_labels(store, found))
    if snapshot is None:
        return found
    write_snapshot(Path(snapshot), evidence, found.query)
    return replace(found, snapshot=str(snapshot))
