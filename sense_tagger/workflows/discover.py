"""`discover`: cluster the uses of a word, and send each cluster's typical lines to be named."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.plans import Plan, plan_for
from sense_tagger.annotation.rounds import OpenRound, synchronise, team_for
from sense_tagger.corpus.results import LINE_COLUMNS, line_cells, write_lines
from sense_tagger.errors import SenseTaggerError
from sense_tagger.hints import quoted
from sense_tagger.learning.discovery import Clustering, Uses, describe_uses, distinct, suggest_k
from sense_tagger.learning.methods import choose_method
from sense_tagger.learning.scores import Accuracy, accuracy_of
from sense_tagger.learning.steady_sample import steady_sample
from sense_tagger.learning.telling_words import telling_words
from sense_tagger.lines import Label, Line
from sense_tagger.loop.new_words import lacks_senses, making_words
from sense_tagger.loop.runs import no_labels
from sense_tagger.meanings.dictionary import Dictionary
from sense_tagger.meanings.naming import NearestSense, nearest_senses
from sense_tagger.model.bags import BagSettings, bag_of
from sense_tagger.model.device import using_device
from sense_tagger.model.grammar import not_ruled_out
from sense_tagger.progress import log
from sense_tagger.tables.table import check_suffix
from sense_tagger.words import Sense, Word
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.opening import CorpusName, check_outside, only_one, open_corpus
from sense_tagger.workspace.rounds import Kind
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace
from sense_tagger.workspace.word_files import save_word

MOST_LINES = 10_000
MOST_CLUSTERS = 50
_SHOWN = 8
_NEIGHBOUR = re.compile(r"_ \w+|\w+ _")
_TELLING_BAG = BagSettings(weighting="exponential", neighbours=1)


@dataclass(frozen=True)
class Cluster:
    name: str
    size: int
    telling_words: list[str]
    # Those next to the target, such as "_ that".
    neighbours: list[str]
    substitutes: list[str]
    typical: list[Line]
    # The group of its most typical labelled line, and how many of its labels have each group.
    group: str | None
    labels: dict[str, int]
    # In WordNet; None for a word that it lacks.
    nearest: NearestSense | None = None


@dataclass(frozen=True)
class Discovery:
    corpus: str
    word: str
    lines: int
    k: int
    suggested: bool
    clusters: list[Cluster]
    # On the test corpus, where each line takes the group of its nearest cluster.
    test: Accuracy | None
    rounds: list[OpenRound] = field(default_factory=list)


def _lines_to_cluster(dataset: Dataset) -> list[Line]:
    lines = steady_sample(dataset.lines(), MOST_LINES)
    if (total := dataset.size) > len(lines):
        log.info("Clustering a random %s of the %s lines.", f"{len(lines):,}", f"{total:,}")
    return not_ruled_out(dataset.word, lines)


def _test_labels(
    workspace: Workspace, name: CorpusName, word: Word
) -> tuple[list[Label], np.ndarray]:
    """With their weights."""
    (dataset,) = open_corpus(workspace, name, word.name)
    in_force = (sample := Sample(dataset)).labelling.in_force.values()
    if labels := [label for label in in_force if word.label_group(label)]:
        return labels, sample.weights(labels)
    raise no_labels([dataset], f"labels of '{word.name}'")


def _clusters(
    word: Word, uses: Uses, members: Sequence[np.ndarray], labels: Mapping[str, Label], n: int
) -> Iterator[Cluster]:
    marks = np.column_stack([np.isin(np.arange(len(uses.lines)), rows) for rows in members])
    bags = [bag_of(line, _TELLING_BAG) for line in uses.lines]
    forms = {form.lower() for form in word.forms}
    # Apart, or words such as "the" beside the target would crowd out those that have a meaning.
    plain = [{t: w for t, w in bag.items() if t.isalpha() and t not in forms} for bag in bags]
    placed = [{t: w for t, w in bag.items() if _NEIGHBOUR.fullmatch(t)} for bag in bags]
    telling, neighbours, substitutes = (
        telling_words(each, marks, _SHOWN) for each in (plain, placed, uses.substitutes)
    )
    for number, rows in enumerate(members):
        lines = [uses.lines[row] for row in rows]
        groups = [word.label_group(labels[line.id]) for line in lines if line.id in labels]
        counted = Counter(filter(None, groups))
        yield Cluster(
            f"cluster-{number + 1}",
            len(lines),
            telling[number],
            neighbours[number],
            substitutes[number],
            typical=list(islice({line.wording: line for line in lines}.values(), n)),
            group=next(iter(counted), None),
            labels=dict(counted.most_common()),
        )


def _named(
    word: Word, clusters: list[Cluster], lines: Sequence[Line], members: Sequence[np.ndarray]
) -> list[Cluster]:
    try:
        dictionary = Dictionary.of(word, lines)
    except SenseTaggerError as error:
        log.info("The clusters have no dictionary senses. %s", error)
        return clusters
    if not dictionary:
        return clusters
    nearest = nearest_senses(dictionary, [[lines[n] for n in rows] for rows in members])
    return [replace(each, nearest=sense) for each, sense in zip(clusters, nearest, strict=True)]


def _as_sense(cluster: Cluster) -> Sense:
    hints = ", ".join(
        [*cluster.substitutes[:3], *cluster.neighbours[:3], *cluster.telling_words[:4]]
    )
    if (nearest := cluster.nearest) and nearest.fits:
        hints = f"{nearest.definition} ({hints})"
    return Sense(cluster.name, cluster.name, hints, clustered=True)


def _send(dataset: Dataset, clusters: Sequence[Cluster], plan: Plan) -> list[OpenRound]:
    from sense_tagger.loop.next_round import NextRound

    word, servers = dataset.word, Servers(dataset.workspace)
    if waiting := synchronise(dataset, servers):
        log.info("A round of '%s' is still open, so no new lines were sent.", word.name)
        return waiting
    team_for(servers, plan)
    if lacks_senses(word):
        word = replace(word, senses=(*map(_as_sense, clusters), *word.senses)).with_room_for_pos()
        file = save_word(dataset.workspace, word)
        log.info(
            "Each cluster is now a sense in %s. Name them at any time with: sense-tagger word add "
            "%s --rename cluster-1=NAME",
            file,
            quoted(word.name),
        )
    next_round = NextRound(dataset := replace(dataset, word=word), plan, None)
    typical = [line for cluster in clusters for line in cluster.typical]
    next_round.add_training(typical, Kind.TYPICAL, pre_labelled=False)
    next_round.store(servers)
    return synchronise(dataset, servers)


def discover(
    corpus: CorpusName,
    word: str | None = None,
    *,
    k: int | None = None,
    n: int = 5,
    preset: str | None = None,
    substitutes: bool = False,
    seed: int = 0,
    test: CorpusName | None = None,
    output: str | Path | None = None,
    send: bool = False,
    annotators: Sequence[str] | str | None = None,
    url: str | None = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Discovery:
    """Find `k` clusters, or a suggested number, with `n` typical lines each. No label shapes them.

    With `test`, each cluster is named by one label, and that corpus's labels score the result.
    """
    if n < 1 or not (k is None or 2 <= k <= MOST_CLUSTERS):
        raise SenseTaggerError(f"Give -k from 2 to {MOST_CLUSTERS}, and -n as 1 or more.")
    if output:
        check_suffix(Path(output))
    method = choose_method(preset, seed)
    with using_device(device), open_workspace(workspace) as store:
        with making_words(store, word) as named:
            dataset = only_one(open_corpus(store, corpus, named))
        found, studied = dataset.corpus, dataset.word
        check_outside([found], output)
        lines = _lines_to_cluster(dataset)
        # Blind labels measure, and so must not help anyone to choose senses or settings.
        labels = Sample(dataset).training
        if test and not any(label.senses for label in labels.values()):
            raise no_labels([dataset], f"labels of '{studied.name}' to name clusters by")
        tested, weights = _test_labels(store, test, studied) if test else ([], None)
        uses = describe_uses(method, studied, lines, [x.line for x in tested], substitutes)
        if distinct(uses.points) < (k or 2):
            raise SenseTaggerError(
                f"{found.name} has too few different uses of '{studied.name}' for {k or 2} "
                "clusters; give a larger corpus or a smaller -k."
            )
        clustering = Clustering.fit(uses.points, k or suggest_k(uses.points), seed)
        members = clustering.members(uses.points)
        clusters = list(_clusters(studied, uses, members, labels, n))
        if not isinstance(method.settings, BagSettings):
            clusters = _named(studied, clusters, lines, members)
        nearest = clustering.assign(uses.other_points)
        right = [
            clusters[number].group == studied.label_group(label)
            for number, label in zip(nearest, tested, strict=True)
        ]
        result = Discovery(
            found.name,
            studied.name,
            len(lines),
            len(clusters),
            not k,
            clusters,
            accuracy_of(right, weights),
        )
        if output:
            rows = (
                (*line_cells(lines[row], found.name), cluster.name, rank)
                for cluster, own in zip(clusters, members, strict=True)
                for rank, row in enumerate(own, 1)
            )
            write_lines(output, (*LINE_COLUMNS, "cluster", "rank"), rows, dataset.licensed)
        if send:
            plan = replace(plan_for(dataset, url=url, annotators=annotators), sheet=None)
            result.rounds.extend(_send(dataset, clusters, plan))
        return result
