"""The Perception study's MLP, in torch: two hidden layers, ReLU and softmax."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch.optim.adamw import adamw

from sense_tagger.model.device import current_device
from sense_tagger.model.head import Head
from sense_tagger.model.network import Layer, Network, logits

# With few labels, an epoch is a step or two, and the usual number of them would do nothing.
_FEWEST_STEPS = 20
_EPOCHS = 5
# The regression's penalty for each channel, and the score that it aims at for a labelled sense.
_RIDGE = 1.2
_SHARPNESS = 6.0
# Large enough that the optimiser's first steps refine the regression and do not drown it.
_UNIT_SCALE = 1.3
_ADAMW = partial(adamw, beta1=0.9, beta2=0.999, eps=1e-8, amsgrad=False, maximize=False, fused=True)


def label_loss(scores: torch.Tensor, allowed: torch.Tensor, slips: float = 0.0) -> torch.Tensor:
    """Minus the log of the summed probability of the senses that each label allows.

    `slips` is the chance that a label is a slip of the hand, which caps what any one can cost.
    """
    fit = scores.log_softmax(dim=1).masked_fill(~allowed, -1e9).logsumexp(dim=1)
    return -torch.log((1 - slips) * fit.exp() + slips) if slips else -fit


def untrained(vectors: np.ndarray, hidden: int, outputs: int, seed: int) -> Network:
    random = np.random.default_rng(seed)
    layers = tuple(
        (
            (random.standard_normal((inputs, width), np.float32) * 0.5 / math.sqrt(inputs)),
            np.zeros(width, np.float32),
        )
        for inputs, width in pairwise((vectors.shape[1], hidden, hidden, outputs))
    )
    # A few lines measure a channel's spread badly, so it leans on that of the typical channel.
    variance = vectors.var(axis=0)
    leaning = (len(vectors) * variance + 10 * np.median(variance)) / (len(vectors) + 10)
    return Network(layers, vectors.mean(axis=0), np.sqrt(leaning) + np.float32(1e-3))


def _from_ridge(start: Network, x: np.ndarray, allowed: np.ndarray, weights: np.ndarray) -> Network:
    """A network of the same shape that gives the scores of a ridge regression on the labels."""
    # The senses of a coarse label share the probability that a fine label's sense has alone.
    targets = allowed * (_SHARPNESS - np.log(allowed.sum(axis=1, keepdims=True).clip(min=1)))
    ridge = Ridge(_RIDGE * x.shape[1]).fit(x, targets.astype(np.float32), weights)
    drawn = start.layers[-1][0]
    hidden, outputs = drawn.shape
    # Hidden units come in opposite pairs, so that between them they pass a score through ReLU.
    half = drawn[: math.ceil(hidden / 2)].T * math.sqrt(hidden)
    mix = np.hstack([half, -half])[:, :hidden] * _UNIT_SCALE
    layers = (
        (ridge.coef_.reshape(outputs, -1).T @ mix, ridge.intercept_ @ mix),
        (np.eye(hidden), np.zeros(hidden)),
        (2 * np.linalg.pinv(mix), np.zeros(outputs)),
    )
    return replace(start, layers=tuple((np.float32(w), np.float32(b)) for w, b in layers))


def as_tensors(network: Network, device: str) -> list[Layer]:
    return [
        tuple(torch.tensor(array, device=device, requires_grad=True) for array in layer)  # type: ignore[misc]
        for layer in network.layers
    ]


def with_tensors(network: Network, layers: list[Layer]) -> Network:
    arrays = tuple((w.detach().cpu().numpy(), b.detach().cpu().numpy()) for w, b in layers)
    return Network(arrays, network.mean, network.spread)


@dataclass(repr=False, eq=False)
class MLPHead(Head):
    """Trains for `epochs` from random weights; by default, briefly from a ridge regression.

    Random weights need many steps to fit lines that were chosen for being hard.
    """

    lr: float = 0.001
    batch: int = 64
    epochs: int | None = None
    hidden: int = 128
    wdecay: float = 0.1
    dropout: float = 0.3
    seed: int = 0

    def train(self, vectors: np.ndarray, allowed: np.ndarray, weights: np.ndarray) -> Network:
        device, vectors = current_device(), np.asarray(vectors, np.float32)
        start = untrained(vectors, self.hidden, allowed.shape[1], self.seed)
        standard = start.standardise(vectors)
        if not self.epochs:
            start = _from_ridge(start, standard, allowed, weights)
        layers = as_tensors(start, device)
        x, y, weight = (
            torch.as_tensor(array, device=device)
            for array in (standard, allowed, weights.astype(np.float32))
        )
        parameters = [tensor for layer in layers for tensor in layer]
        # AdamW as a function, since the class spends two seconds on importing torch's compiler.
        means, squares = ([torch.zeros_like(each) for each in parameters] for _ in range(2))
        steps = [torch.zeros((), device=device) for _ in parameters]
        random = np.random.default_rng(self.seed)

        def drop(values: torch.Tensor) -> torch.Tensor:
            kept = random.random(values.shape, np.float32) >= self.dropout
            return values * torch.as_tensor(kept / np.float32(1 - self.dropout), device=device)

        batches = math.ceil(len(x) / self.batch)
        epochs = self.epochs or max(_EPOCHS, math.ceil(_FEWEST_STEPS / batches))
        for epoch in range(epochs):
            step = partial(_ADAMW, lr=self.lr * (1 - epoch / epochs), weight_decay=self.wdecay)
            for rows in np.array_split(random.permutation(len(x)), batches):
                losses = label_loss(logits(drop(x[rows]), layers, drop), y[rows])
                (losses * weight[rows]).mean().backward()
                with torch.no_grad():
                    step(parameters, [each.grad for each in parameters], means, squares, [], steps)
                for each in parameters:
                    each.grad = None
        return with_tensors(start, layers)
