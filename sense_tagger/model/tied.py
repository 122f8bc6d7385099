"""Retrain a head while staying tied to it, so that 30 labels cannot erase thousands."""

from dataclasses import dataclass

import numpy as np
import torch

from sense_tagger.model.device import current_device
from sense_tagger.model.head import Head
from sense_tagger.model.mlp import as_tensors, label_loss, with_tensors
from sense_tagger.model.network import Network, logits

_STEPS = 20
# An output that the prior lacks starts out improbable, and is tied more loosely than the rest.
_NEW_OUTPUT_BIAS = -3.0
_NEW_OUTPUT_SLACK = 2.0


def _widened(prior: Network, outputs: int) -> Network:
    weight, bias = prior.layers[-1]
    added = (0, outputs - len(bias))
    last = (np.pad(weight, ((0, 0), added)), np.pad(bias, added, constant_values=_NEW_OUTPUT_BIAS))
    return Network((*prior.layers[:-1], last), prior.mean, prior.spread)


@dataclass(repr=False, eq=False)
class TiedHead(Head):
    """The likeliest weights under a normal prior round the prior's (L2-SP, Li et al. 2018).

    The penalty stays the same as labels grow, so that in the end they outweigh it.
    """

    prior: Network
    tie: float = 30.0
    slips: float = 0.15

    def train(self, vectors: np.ndarray, allowed: np.ndarray, weights: np.ndarray) -> Network:
        device, known = current_device(), len(self.prior.layers[-1][1])
        start = _widened(self.prior, allowed.shape[1])
        origin = [(w.detach(), b.detach()) for w, b in as_tensors(start, device)]
        changes = [tuple(torch.zeros_like(t, requires_grad=True) for t in pair) for pair in origin]
        parameters = [tensor for pair in changes for tensor in pair]
        x, y, weight = (
            torch.as_tensor(array, device=device)
            for array in (start.standardise(vectors), allowed, weights.astype(np.float32))
        )
        slack = torch.full((allowed.shape[1],), self.tie**-0.5, device=device)
        slack[known:] *= _NEW_OUTPUT_SLACK
        slacks = [self.tie**-0.5] * (len(origin) - 1) + [slack]
        # A label of a sense that the prior has never met surprises it, but is no slip.
        familiar = y[:, :known].any(dim=1)

        def layers() -> list[tuple[torch.Tensor, torch.Tensor]]:
            moved = zip(origin, changes, slacks, strict=True)
            return [(w + s * dw, b + s * db) for (w, b), (dw, db), s in moved]

        def cost() -> float:
            optimiser.zero_grad()
            scores = logits(x, layers())
            losses = label_loss(scores, y, self.slips).where(familiar, label_loss(scores, y))
            total = (losses * weight).sum() + sum(p.square().sum() for p in parameters) / 2
            total.backward()
            return total.item()

        optimiser = torch.optim.LBFGS(
            parameters, max_iter=_STEPS, history_size=5, line_search_fn="strong_wolfe"
        )
        optimiser.step(cost)
        return with_tensors(start, layers())
