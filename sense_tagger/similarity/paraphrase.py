"""The probability that two texts say the same, from a network that reads both at once."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Encoding
from transformers import AutoModelForSequenceClassification

from sense_tagger.similarity.networks import (
    fastest_precision,
    load_checkpoint,
    tokenize,
    unpadded_batches,
)

CHECKPOINT = "cross-encoder/nli-deberta-v3-small"
BUNDLED_ADAPTER = Path(__file__).parents[1] / "data" / "similarity" / "paraphrase.safetensors"

_SPACE_AT_PUNCTUATION = re.compile(r" (?=[,.;:!?)]|'s\b)|(?<=\() ")


def reading_order(first: str, second: str) -> tuple[str, str]:
    """One order for both ways of asking.

    The shorter text is the premise, since a text often entails its own summary but seldom the
    reverse. Tokenised and ordinary spacing are made the same.
    """
    tidied = (_SPACE_AT_PUNCTUATION.sub("", " ".join(text.split())) for text in (first, second))
    shorter, longer = sorted(tidied, key=lambda text: (len(text), text))
    return shorter, longer


class ParaphraseModel:
    """A public entailment network, with a head that says 'paraphrase' or not."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.tokenizer, self.network = load_checkpoint(
            CHECKPOINT, AutoModelForSequenceClassification
        )
        self.head = torch.nn.Linear(self.network.classifier.in_features, 1, device=device)

    def add_adapter(self, weights: dict[str, torch.Tensor]) -> None:
        """Add low-rank changes to the network's own weights, so that they cost no time."""
        self.head.load_state_dict({name: weights[f"head.{name}"] for name in ("weight", "bias")})
        for name, layer in self.network.named_modules():
            if f"{name}.up" in weights:
                layer.weight += weights[f"{name}.up"].float() @ weights[f"{name}.down"].float()

    def move_to_device(self) -> None:
        self.network.to(self.device, fastest_precision(self.device))

    def encode(self, pairs: Sequence[tuple[str, str]]) -> list[Encoding]:
        return tokenize(self.tokenizer, [reading_order(*pair) for pair in pairs])

    def logits(self, ids: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        states = self.network.base_model(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.head(self.network.pooler(states).float())[:, 0]

    @torch.inference_mode()
    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        found = np.empty(len(pairs))
        for rows, ids in unpadded_batches(self.encode(pairs), "Reading pairs"):
            found[rows] = self.logits(ids).sigmoid().cpu().numpy()
        found[[len(set(reading_order(*pair))) == 1 for pair in pairs]] = 1
        return found


@cache
def bundled_paraphrase_model(device: str) -> ParaphraseModel:
    model = ParaphraseModel(device)
    model.add_adapter(load_file(BUNDLED_ADAPTER))
    model.move_to_device()
    return model
