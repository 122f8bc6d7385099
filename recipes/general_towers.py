"""Train the general model's two towers: one puts uses in a space, and one puts meanings there."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import torch
from general_vectors import Vectors
from torch import nn
from torch.nn.functional import cross_entropy, normalize

from sense_tagger.meanings import wordnet
from sense_tagger.meanings.general import SHARPNESS
from sense_tagger.model.network import Network
from sense_tagger.progress import track

WIDTH, HIDDEN, DROP_USE, DROP_MEANING = 256, 768, 0.15, 0.2
STEPS, LEMMAS, USES, RATE, DECAY = 1800, 48, 12, 2e-3, 0.05
# The share of lemmas in a step whose meanings are worded as users write them.
PARAPHRASED = 0.4
WITH_EXAMPLE = 0.5


class Lemma(NamedTuple):
    # Rows among the dictionary's senses, and among the uses.
    senses: np.ndarray
    uses: np.ndarray


class Towers(NamedTuple):
    uses: Network
    meanings: Network


class _Standardise(nn.Module):
    def __init__(self, rows: np.ndarray) -> None:
        super().__init__()
        some = torch.from_numpy(rows[::10]).float()
        self.mean, self.spread = nn.Buffer(some.mean(dim=0)), nn.Buffer(some.std(dim=0) + 1e-3)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows.float() - self.mean) / self.spread


def _tower(rows: np.ndarray, hidden: int, dropout: float) -> nn.Sequential:
    middle = [nn.Linear(rows.shape[1], hidden), nn.ReLU()] if hidden else []
    last = nn.Linear(hidden or rows.shape[1], WIDTH)
    return nn.Sequential(_Standardise(rows), nn.Dropout(dropout), *middle, last)


def _as_network(tower: nn.Sequential, rows: np.ndarray) -> Network:
    """Scaled so that a typical point has length one."""
    length = tower.eval()(torch.from_numpy(rows[::20])).norm(dim=1).median().item()
    linear = (part for part in tower if isinstance(part, nn.Linear))
    *layers, (weight, bias) = (
        (x.weight.detach().numpy().T, x.bias.detach().numpy()) for x in linear
    )
    last = (weight / length, bias / length)
    return Network((*layers, last), *(each.numpy() for each in tower.buffers()))


def sense_rows(vectors: Vectors) -> np.ndarray:
    """For each use, SemCor's first, the row of its sense; -1 where its lemma has only one."""
    row_of = {key: row for row, key in enumerate(vectors.keys)}
    targets = (*vectors.semcor.targets, *vectors.examples.targets)
    return np.array([row_of.get(target.senses[0], -1) for target in targets])


def _lemmas(vectors: Vectors, truth: np.ndarray, unseen: Collection[str]) -> list[Lemma]:
    names = [*map(wordnet.lemma_of, vectors.keys)]
    senses, uses = defaultdict(list), defaultdict(list)
    for row, name in enumerate(names):
        senses[name].append(row)
    for row in np.flatnonzero(truth >= 0).tolist():
        uses[names[truth[row]]].append(row)
    return [Lemma(np.array(senses[x]), np.array(uses[x])) for x in uses if x not in unseen]


def train_towers(vectors: Vectors, unseen: Collection[str]) -> Towers:
    """A use is drawn to its sense's meaning, alone and with another use as an example."""
    torch.manual_seed(0)
    random, truth = np.random.default_rng(0), sense_rows(vectors)
    uses = np.vstack([vectors.semcor.vectors, vectors.examples.vectors])
    lemmas = _lemmas(vectors, truth, unseen)
    lemma_chances = np.array([len(lemma.uses) ** 0.5 for lemma in lemmas])
    lemma_chances /= lemma_chances.sum()
    # Rare senses are drawn more often than they occur, or the towers would learn to guess.
    use_weights = np.bincount(truth + 1)[truth + 1] ** -0.5
    texts = np.vstack([vectors.definitions, vectors.paraphrases])
    paraphrase = np.arange(len(vectors.keys))
    paraphrase[vectors.paraphrased] = np.arange(len(vectors.keys), len(texts))
    # A hidden layer for uses gained nothing, and without one a word's head is a single layer.
    of_use, of_meaning = _tower(uses, 0, DROP_USE), _tower(texts, HIDDEN, DROP_MEANING)
    weights = [*of_use.parameters(), *of_meaning.parameters()]
    optimiser = torch.optim.AdamW(weights, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, STEPS, pct_start=0.06)
    for _ in track(range(STEPS), "Training the towers"):
        drawn = [lemmas[n] for n in random.choice(len(lemmas), LEMMAS, False, lemma_chances)]
        rows = [
            random.choice(
                x.uses, min(USES, len(x.uses)), False, (w := use_weights[x.uses]) / w.sum()
            )
            for x in drawn
        ]
        senses = np.concatenate([lemma.senses for lemma in drawn])
        of_row = np.repeat(range(LEMMAS), [len(each) for each in rows])
        of_sense = np.repeat(range(LEMMAS), [len(lemma.senses) for lemma in drawn])
        batch = np.concatenate(rows)
        is_right = torch.from_numpy(truth[batch, None] == senses)
        own_lemma = torch.from_numpy(np.where(of_row[:, None] == of_sense, 0, -1e4)).float()
        casual = (random.random(LEMMAS) < PARAPHRASED)[of_sense]
        worded = texts[np.where(casual, paraphrase[senses], senses)]
        points = normalize(of_use(torch.from_numpy(uses[batch])))
        meant = normalize(of_meaning(torch.from_numpy(worded)))
        by_meaning, right = SHARPNESS * points @ meant.T, is_right.int().argmax(dim=1)
        loss = cross_entropy(by_meaning + own_lemma, right)
        loss += cross_entropy(by_meaning, right)
        # Each sense's first use in the batch is its example, and is not scored.
        is_example = is_right & (is_right.cumsum(dim=0) == 1)
        scored = ~is_example.any(dim=1)
        by_example = SHARPNESS * points @ normalize(meant + is_example.T.float() @ points).T
        # Only senses that have an example are rivals, or having one would give the answer away.
        rivals = own_lemma.masked_fill(~is_example.any(dim=0), -1e4)
        loss += WITH_EXAMPLE * cross_entropy((by_example + rivals)[scored], right[scored])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return Towers(_as_network(of_use, uses), _as_network(of_meaning, texts))
