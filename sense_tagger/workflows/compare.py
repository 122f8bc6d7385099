"""Compare words, phrases and sentences: one pair, a list of pairs, or a table of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.model.device import current_device, using_device
from sense_tagger.similarity.pairs import (
    Pair,
    PairsTable,
    make_pair,
    make_pairs,
    read_pairs,
)
from sense_tagger.similarity.thresholds import (
    check_share,
    threshold_from_labels,
    threshold_from_share,
)
from sense_tagger.tables.table import check_suffix, write_table

Score = Literal["similarity", "paraphrase"]
Texts = tuple[str, str]

# Thresholds apply to scores as they are written, so that a table agrees with itself.
_DIGITS = 6


@dataclass(frozen=True)
class Threshold:
    """A pair is similar when its score `by` is at least `value`."""

    by: Score
    value: float
    # On the labelled pairs that it was learned from, and so a little hopeful.
    accuracy: float | None = None


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    similarity: float
    paraphrase: float | None
    similar: bool | None
    threshold: Threshold | None


@dataclass(frozen=True)
class ComparedTable:
    output: Path
    pairs: int
    rows_without_pair: int
    has_header: bool
    similar: int | None
    threshold: Threshold | None


def similarity_scores(
    pairs: Sequence[Texts], contexts: Sequence[Texts] | None = None, *, device: str = "auto"
) -> np.ndarray:
    """From -1 to 1 for each pair; with `contexts`, for its words as used in two sentences."""
    return _score(make_pairs(pairs, contexts), "similarity", device)


def paraphrase_probabilities(
    pairs: Sequence[Texts], contexts: Sequence[Texts] | None = None, *, device: str = "auto"
) -> np.ndarray:
    """That both texts say the same; with `contexts`, that the second can stand for the first."""
    return _score(make_pairs(pairs, contexts), "paraphrase", device)


def similarity(
    first: str,
    second: str | None = None,
    *,
    context: Texts | None = None,
    threshold: float | None = None,
    learn_from: Path | str | None = None,
    by: Score | None = None,
    paraphrase: bool = True,
    columns: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    device: str = "auto",
) -> Comparison:
    """Compare two texts, or words as used in the two sentences of `context`."""
    if second is None and context is None:
        raise SenseTaggerError("One text cannot be compared; give a second, or a --context.")
    pair = make_pair(first, first if second is None else second, context)
    kinds = _kinds([pair], paraphrase, by)
    _check_threshold(threshold, None, learn_from)
    cut = None if threshold is None else Threshold(by or kinds[0], threshold)
    if learn_from:
        labelled = read_pairs(learn_from, columns, header, encoding, labelled=True)
        cut = _learn(labelled, pair, [by] if by else kinds, device)
    scores = {kind: float(_score([pair], kind, device)[0]) for kind in kinds}
    similar = scores[cut.by] >= cut.value if cut else None
    return Comparison(
        pair.first, pair.second, scores["similarity"], scores.get("paraphrase"), similar, cut
    )


def similarity_table(
    pairs: Path | str,
    output: Path | str,
    *,
    threshold: float | None = None,
    share: float | None = None,
    learn_from: Path | str | None = None,
    by: Score | None = None,
    paraphrase: bool = True,
    columns: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    device: str = "auto",
) -> ComparedTable:
    """Copy a table, adding `similarity`, `paraphrase` and, given a threshold, `similar`."""
    check_suffix(Path(output))
    _check_threshold(threshold, share, learn_from)
    source = read_pairs(pairs, columns, header, encoding)
    made = list(source.pairs.values())
    kinds = _kinds(made, paraphrase, by)
    cut = None if threshold is None else Threshold(by or kinds[0], threshold)
    if learn_from:
        labelled = read_pairs(learn_from, columns, header, encoding, labelled=True)
        cut = _learn(labelled, made[0], [by] if by else kinds, device)
    scores = {kind: _score(made, kind, device) for kind in kinds}
    if share is not None:
        cut = Threshold(by or kinds[0], threshold_from_share(scores[by or kinds[0]], share))
    added = {kind: scores[kind].tolist() for kind in get_args(Score) if kind in scores}
    if cut:
        added["similar"] = (scores[cut.by] >= cut.value).tolist()
    _write(source, added, output)
    return ComparedTable(
        Path(output),
        pairs=len(made),
        rows_without_pair=len(source.table.rows) - len(made),
        has_header=source.table.header is not None,
        similar=sum(added["similar"]) if cut else None,
        threshold=cut,
    )


def _kinds(pairs: Sequence[Pair], paraphrase: bool, by: Score | None) -> list[Score]:
    """The scores to work out, beginning with the one that a threshold applies to by default."""
    kinds: list[Score] = ["similarity"]
    if paraphrase and not pairs[0].uses:
        kinds.insert(0, "paraphrase")
    # In context, a word can always stand for itself, which says nothing about its two uses.
    elif paraphrase and any(pair.first.casefold() != pair.second.casefold() for pair in pairs):
        kinds.append("paraphrase")
    if by and by not in kinds:
        raise SenseTaggerError(f"No '{by}' score is worked out here; use --by similarity.")
    return kinds


def _check_threshold(
    threshold: float | None, share: float | None, learn_from: Path | str | None
) -> None:
    if sum(way is not None for way in (threshold, share, learn_from)) > 1:
        raise SenseTaggerError(
            "There can be one threshold; give only one of --threshold, --share and --learn-from."
        )
    if threshold is not None and not -1 <= threshold <= 1:
        raise SenseTaggerError(f"No score can be {threshold}; give a threshold from -1 to 1.")
    if share is not None:
        check_share(share)


def _score(pairs: Sequence[Pair], kind: Score, device: str) -> np.ndarray:
    if not pairs:
        return np.empty(0)
    # Imported here, so that a mistake in the input is reported before torch has loaded.
    from sense_tagger.similarity.paraphrase import bundled_paraphrase_model
    from sense_tagger.similarity.substitution import substitution_probabilities
    from sense_tagger.similarity.vectors import text_similarities, use_similarities

    texts = [(pair.first, pair.second) for pair in pairs]
    uses = [pair.uses for pair in pairs if pair.uses]
    with using_device(device):
        if kind == "similarity":
            scores = use_similarities(uses) if uses else text_similarities(texts)
        elif uses:
            scores = substitution_probabilities([(use, other.text) for use, other in uses])
        else:
            scores = bundled_paraphrase_model(current_device()).probabilities(texts)
    return scores.round(_DIGITS)


def _learn(labelled: PairsTable, example: Pair, kinds: Sequence[Score], device: str) -> Threshold:
    """The threshold, on whichever score allows the best, that agrees with most labels."""
    pairs, labels = list(labelled.pairs.values()), labelled.labels()
    if bool(pairs[0].uses) != bool(example.uses):
        raise SenseTaggerError(
            "Scores in context and out of it have different scales; give contexts to both the "
            "labelled pairs (--columns first_context=...,second_context=...) and yours, or neither."
        )
    learned = []
    for kind in kinds:
        scores = _score(pairs, kind, device)
        value = threshold_from_labels(scores, labels)
        learned.append(Threshold(kind, value, float(np.mean((scores >= value) == labels))))
    return max(learned, key=lambda cut: cut.accuracy or 0)


def _write(source: PairsTable, added: dict[str, list], output: Path | str) -> None:
    kept = list(source.table.columns)
    for place, name in enumerate(kept):
        while name in added or name in kept[:place]:
            name += " (input)"
        kept[place] = name
    values = dict(zip(source.pairs, zip(*added.values(), strict=True), strict=True))
    blank = (None,) * len(added)
    rows = ((*cells, *values.get(number, blank)) for number, cells in source.table.rows)
    write_table(output, [*kept, *added], rows)
