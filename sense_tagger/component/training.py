"""Gradient steps for `spacy train`, which brings examples a batch at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from sense_tagger.lines import Label
from sense_tagger.model.features import Features
from sense_tagger.model.mlp import MLPHead, as_tensors, label_loss, untrained, with_tensors
from sense_tagger.model.network import logits
from sense_tagger.model.tagger import Tagger, allowed_outputs
from sense_tagger.words import Word


def untrained_tagger(word: Word, settings: Features, vectors: np.ndarray) -> Tagger:
    network = untrained(vectors, MLPHead.hidden, len(word.senses), seed=0)
    return Tagger(word, settings, network, tuple((name,) for name in word.sense_names))


class HeadTrainer:
    def __init__(self, tagger: Tagger) -> None:
        self._layers = as_tensors(tagger.network, "cpu")
        # The tagger's arrays share memory with the tensors, so it follows every step.
        self.tagger = replace(tagger, network=with_tensors(tagger.network, self._layers))
        parameters = [tensor for layer in self._layers for tensor in layer]
        self._optimiser = torch.optim.AdamW(parameters, MLPHead.lr, weight_decay=MLPHead.wdecay)

    def backpropagate(
        self, vectors: np.ndarray, labels: Sequence[Label], dropout: float
    ) -> tuple[float, np.ndarray]:
        """The summed loss, and its gradient with respect to the vectors."""
        tagger = self.tagger
        allowed = allowed_outputs(tagger.word, tagger.outputs, (label.senses for label in labels))
        x = torch.tensor(tagger.network.standardise(vectors), requires_grad=True)
        scores = logits(x, self._layers, lambda values: torch.dropout(values, dropout, True))
        known = torch.from_numpy(allowed.any(axis=1))
        loss = label_loss(scores, torch.from_numpy(allowed))[known].sum()
        loss.backward()
        assert x.grad is not None
        return loss.item(), x.grad.numpy() / tagger.network.spread

    def step(self, learn_rate: float) -> None:
        self._optimiser.param_groups[0]["lr"] = learn_rate
        self._optimiser.step()
        self._optimiser.zero_grad()
