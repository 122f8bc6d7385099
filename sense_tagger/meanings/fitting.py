"""Fit senses' points to a corpus by self-training, and give the result as a head.

Each round gives every line to the senses that are near it, moves each sense towards its lines, and
sets its prior by their number: expectation-maximisation, tied to where the senses began.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sense_tagger.meanings.general import SHARPNESS, general_model, unit
from sense_tagger.model.network import Network, logits, softmax

# All of these were chosen on the words of recipes/development_words.toml.
_ROUNDS = 5
# How far lines pull a sense from its meaning at the most, and with how many it is half that.
_PULL, _LINES_FOR_HALF = 1.5, 0.5
# The more senses, the likelier that a small one is a splinter of a large one. So each further sense
# raises the share of the corpus that is needed for half the pull, and strengthens the priors.
_SHARE_FOR_HALF, _PRIOR_DISCOUNT, _PRIOR_LINES = 0.007, 0.8, 9
# Lines are shared out more firmly than their probabilities say, and the end result is softened.
_FIRMNESS, _CALIBRATION = 1.15, 0.62
# A line that is less like a meaning than this cosine is little evidence that the corpus has it.
_ALIKE_ABOVE = 0.25
_LINES_A_LABEL = 3
# The chance that a label is wrong, and how far labels are expected to move the trust in meanings.
LABEL_NOISE, _TRUST_SPREAD = 0.05, 0.3


class Fitted(NamedTuple):
    network: Network
    # About 1 where labels bear the meanings out, and 0 for codes that meanings say nothing of.
    trust: float


def _self_trained(
    anchors: np.ndarray, senses: int, points: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The anchors moved, and their log priors. The last of `points` have the labels `allowed`."""
    unlabelled, cosines = len(points) - len(allowed), points @ anchors.T
    # A line counts for a sense only as far as the meaning itself speaks for that.
    by_meaning = SHARPNESS * cosines[:unlabelled]
    evidence = softmax(by_meaning) * expit(by_meaning - SHARPNESS * _ALIKE_ABOVE)
    weights = np.vstack([evidence, _LINES_A_LABEL * allowed])
    ruled_out = np.vstack([np.zeros_like(evidence), np.where(allowed, 0, -1e4)])
    half = _LINES_FOR_HALF + _SHARE_FOR_HALF * max(senses - 2, 0) * unlabelled
    priors = np.zeros(len(anchors))
    for _ in range(_ROUNDS):
        given = weights * softmax(_FIRMNESS * (SHARPNESS * cosines + priors) + ruled_out)
        sizes = given.sum(axis=0)
        steps = _PULL / (sizes + half)
        moved = anchors + steps[:, None] * (given.T @ points)
        priors = (1 - _PRIOR_DISCOUNT / senses) * np.log(sizes + _PRIOR_LINES / senses)
        # A line's own pull is left out, or a sense that the corpus lacks would keep its few lines.
        cosines = (points @ moved.T - given * steps) / np.linalg.norm(moved, axis=1)
    return unit(moved), priors


def _trust(scores: np.ndarray, allowed: np.ndarray) -> float:
    """The factor for the scores that is likeliest, given the labels."""
    by_chance = allowed.mean(axis=1)

    def log_posterior(factor: float) -> float:
        right = (softmax(factor * scores) * allowed).sum(axis=1)
        likelihood = np.log((1 - LABEL_NOISE) * right + LABEL_NOISE * by_chance).sum()
        return likelihood - ((factor - 1) / _TRUST_SPREAD) ** 2 / 2

    return max(np.linspace(0, 1.3, 27).tolist(), key=log_posterior)


def fit_anchors(
    anchors: np.ndarray,
    senses: int,
    unlabelled: np.ndarray,
    labelled: np.ndarray,
    allowed: np.ndarray,
) -> Fitted:
    """An output for each anchor, of which a sense may have several. There may be no lines."""
    tower = general_model().use_network
    raw = logits(tower.standardise(np.vstack([unlabelled, labelled])), tower.layers)
    points, size = unit(raw), len(unlabelled)
    # A head cannot divide a line by its length, so the corpus's mean length stands in.
    length = np.linalg.norm(raw[:size], axis=1).mean().clip(min=0.5) if size else 1.0

    def layer(labels: int) -> tuple[np.ndarray, np.ndarray]:
        if not size + labels:
            return SHARPNESS * anchors.T, np.zeros(len(anchors))
        moved, priors = _self_trained(anchors, senses, points[: size + labels], allowed[:labels])
        return _CALIBRATION * SHARPNESS / length * moved.T, _CALIBRATION * priors

    # Judged without the labels' own pull, which would make any meanings look right.
    to_scores, priors = layer(labels=0)
    trust = _trust(raw[size:] @ to_scores + priors, allowed)
    to_scores, priors = layer(len(allowed)) if len(allowed) else (to_scores, priors)
    ((weight, bias),) = tower.layers
    weight, bias = trust * weight @ to_scores, trust * (bias @ to_scores + priors)
    layers = ((weight.astype(np.float32), bias.astype(np.float32)),)
    return Fitted(Network(layers, tower.mean, tower.spread), trust)
