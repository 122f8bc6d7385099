"""Fit the paraphrase model's low-rank adapter (LoRA; Hu and others, 2021) to labelled pairs."""

import os
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits, linear
from torch.nn.utils.rnn import pad_sequence
from transformers import get_linear_schedule_with_warmup

from sense_tagger.files import written_whole
from sense_tagger.model.device import current_device
from sense_tagger.progress import track
from sense_tagger.similarity.paraphrase import CHECKPOINT, ParaphraseModel

LabelledPair = tuple[str, str, bool]

_RANK = 12
_BATCH = 16
_LEARNING_RATE = 1e-3
# The entailment head is far too sure of itself on pairs that share most of their words.
_HEAD_SHRINKAGE = 0.25


class _LowRank(torch.nn.Module):
    """A frozen linear layer, plus a trainable change of low rank."""

    def __init__(self, frozen: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        down = torch.randn(_RANK, frozen.in_features) / frozen.in_features**0.5
        self.down = torch.nn.Parameter(down.to(frozen.weight.device))
        self.up = torch.nn.Parameter(self.down.new_zeros(frozen.out_features, _RANK))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        change = linear(linear(states, self.down.to(states.dtype)), self.up.to(states.dtype))
        return self.frozen(states) + change


def train_adapter(pairs: Sequence[LabelledPair], path: Path, seed: int = 0) -> None:
    """Pass once over the pairs, and over some made from them, and save the adapter at `path`."""
    torch.manual_seed(seed)
    chance = random.Random(seed)
    pairs = [*pairs, *_made_pairs(pairs, chance)]
    model = ParaphraseModel(device := current_device())
    weights = _make_trainable(model)
    ids = [torch.tensor(pair.ids) for pair in model.encode([pair[:2] for pair in pairs])]
    labels = torch.tensor([float(pair[2]) for pair in pairs], device=device)
    by_length = sorted(range(len(pairs)), key=lambda row: (len(ids[row]), chance.random()))
    batches = [by_length[start : start + _BATCH] for start in range(0, len(pairs), _BATCH)]
    chance.shuffle(batches)

    optimiser = torch.optim.AdamW(weights.values(), lr=_LEARNING_RATE)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 15, len(batches))
    for rows in track(batches, "Training"):
        padded = pad_sequence([ids[row] for row in rows], batch_first=True).to(device)
        logits = model.logits(padded, padded != model.network.config.pad_token_id)
        binary_cross_entropy_with_logits(logits, labels[rows]).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()

    with written_whole(path) as draft:
        halved = {name: weight.detach().half().cpu() for name, weight in weights.items()}
        save_file(halved, draft, metadata={"checkpoint": CHECKPOINT})


def _make_trainable(model: ParaphraseModel) -> dict[str, torch.nn.Parameter]:
    """Start the head from 'entailment against the rest', and adapt every layer of the encoder."""
    classifier = model.network.classifier.weight
    entailment = classifier[model.network.config.label2id["entailment"]]
    others = (classifier.sum(0) - entailment) / (len(classifier) - 1)
    model.head.load_state_dict(
        {"weight": _HEAD_SHRINKAGE * (entailment - others)[None], "bias": torch.zeros(1)}
    )
    model.move_to_device()
    for name, layer in list(model.network.named_modules()):
        if isinstance(layer, torch.nn.Linear) and ".layer." in name:
            model.network.set_submodule(name, _LowRank(layer))
    named = [*model.network.named_parameters(), *model.head.named_parameters("head")]
    return {name: weight for name, weight in named if weight.requires_grad}


def _made_pairs(pairs: Sequence[LabelledPair], chance: random.Random) -> list[LabelledPair]:
    """What PAWS lacks, as all its pairs are sentences with nearly the same words."""
    made = []
    for first, second, _ in chance.sample(pairs, len(pairs) // 50):
        words, stranger = first.split(), chance.choice(pairs)[0]
        made.append((first, stranger, first == stranger))
        made.append((" ".join(words[: len(words) // 2 + 1]), second, False))
    paraphrases = [pair for pair in pairs if pair[2]]
    for first, second, _ in chance.sample(paraphrases, len(paraphrases) // 15):
        words = first.split()
        if long_words := [place for place, word in enumerate(words) if len(word) > 3]:
            words[chance.choice(long_words)] = max(chance.choice(pairs)[0].split()[:4], key=len)
            made.append((" ".join(words), second, words == first.split()))
    phrases = [(*_differing_part(first, second), label) for first, second, label in pairs]
    short = [pair for pair in phrases if len(pair[0].split()) <= 9 and pair[0] != pair[1]]
    return made + chance.sample(short, len(short) // 2)


def _differing_part(first: str, second: str) -> tuple[str, str]:
    """Both texts without their shared beginning and end, but for two words at each."""
    texts = [first.split(), second.split()]
    start = max(len(os.path.commonprefix(texts)) - 2, 0)
    end = max(len(os.path.commonprefix([words[::-1] for words in texts])) - 2, 0)
    first, second = (" ".join(words[start : len(words) - end]) for words in texts)
    return first, second
