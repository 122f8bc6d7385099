"""Choose the lines for a map, and lay their vectors flat by PCA."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from sense_tagger.lines import Line
from sense_tagger.model.features import Features, encode
from sense_tagger.report.methods import encoder_name
from sense_tagger.report.uses import CorpusUses
from sense_tagger.words import Word

UNLABELLED_POINTS = 3_000
_LABELLED_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class Panel:
    """One corpus's points, in the order of its uses."""

    drawn: CorpusUses
    points: np.ndarray
    # How many lines they were chosen from.
    total: int


@dataclass(frozen=True, eq=False)
class WordMap:
    """The panels share their axes."""

    word: Word
    panels: list[Panel]
    explained: tuple[float, float]
    # What made the vectors.
    encoder: str

    @property
    def axis_names(self) -> list[str]:
        return [f"PC{n} ({share:.1%} of variance)" for n, share in enumerate(self.explained, 1)]

    @property
    def caption(self) -> str:
        sampled = (
            f" {panel.drawn.corpus} is sampled: {len(panel.points):,} of its {panel.total:,} "
            "lines, the labelled ones first and the rest at random."
            for panel in self.panels
            if len(panel.points) < panel.total
        )
        return f"PCA of the vectors of ‘{self.word.name}’, from {self.encoder}.{''.join(sampled)}"


def sample_lines(
    lines: Sequence[Line], labelled: Collection[str], unlabelled: int, seed: int
) -> list[Line]:
    """The labelled lines and so many others, shuffled so that no document lies on top."""
    shuffled = random.Random(seed).sample(lines, len(lines))
    others = [line for line in shuffled if line.id not in labelled][:unlabelled]
    return others + [line for line in shuffled if line.id in labelled][:_LABELLED_POINTS]


def project(vectors: Any) -> tuple[np.ndarray, tuple[float, float]]:
    """Each row's place on the first two components, and the share of variance that each has."""
    if issparse(vectors):
        vectors = vectors[:, np.unique(vectors.nonzero()[1])]
        varies = (vectors.max(axis=0) != vectors.min(axis=0)).sum()
    else:
        varies = np.ptp(vectors, axis=0).any()
        # A transformer has a few channels so large that they would be the whole picture.
        vectors = StandardScaler().fit_transform(vectors)
    points, explained = np.zeros((vectors.shape[0], 2)), np.zeros(2)
    if varies and (axes := min(2, min(vectors.shape) - 1)):
        pca = PCA(axes, random_state=0)
        points[:, :axes] = pca.fit_transform(vectors)
        explained[:axes] = pca.explained_variance_ratio_
    return points, (float(explained[0]), float(explained[1]))


def map_word(
    word: Word, drawn: Sequence[CorpusUses], totals: Sequence[int], features: Features
) -> WordMap:
    """One PCA for all the corpora, so that their panels can be compared."""
    lines = [use.line for each in drawn for use in each.uses]
    points, explained = project(encode(features, lines))
    parts = np.split(points, np.cumsum([len(each.uses) for each in drawn])[:-1])
    panels = [Panel(*each) for each in zip(drawn, parts, totals, strict=True)]
    return WordMap(word, panels, explained, encoder_name(features))
