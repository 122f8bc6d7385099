"""The probability that one word or phrase can stand for another in a sentence."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from sense_tagger.files import written_whole
from sense_tagger.similarity.uses import Use
from sense_tagger.similarity.vectors import BUNDLED_SCALES, use_cosines

BUNDLED_WEIGHTS = BUNDLED_SCALES.with_name("substitution.json")

Substitution = tuple[Use, str]


def substitution_probabilities(substitutions: Sequence[Substitution]) -> np.ndarray:
    model = json.loads(BUNDLED_WEIGHTS.read_text(encoding="utf-8"))
    found = expit(_features(substitutions) @ model["weights"] + model["bias"])
    found[[use.text.casefold() == phrase.casefold() for use, phrase in substitutions]] = 1
    return found


def fit_substitution(
    substitutions: Sequence[Substitution], labels: Sequence[bool], path: Path
) -> None:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=10, max_iter=1000).fit(_features(substitutions), labels)
    model = {"weights": fitted.coef_[0].tolist(), "bias": float(fitted.intercept_[0])}
    with written_whole(path) as draft:
        draft.write_text(json.dumps(model, indent=1) + "\n", encoding="utf-8")


def _features(substitutions: Sequence[Substitution]) -> np.ndarray:
    """The cosines among both phrases, in the sentence and alone.

    They show whether the sentence pulls the phrase towards its substitute. If it does not, the
    substitute fits some other sense.
    """
    groups = [
        (use, use.replaced_by(phrase), _alone(use.text), _alone(phrase))
        for use, phrase in substitutions
    ]
    return use_cosines(groups).reshape(len(groups), -1)


def _alone(phrase: str) -> Use:
    return Use(phrase, 0, len(phrase))
