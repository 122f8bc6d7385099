"""Cosine similarity of whole texts, and of words as they are used in sentences."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer
from transformers import AutoModel, AutoModelForSequenceClassification

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.model.device import current_device
from sense_tagger.progress import log
from sense_tagger.similarity import paraphrase
from sense_tagger.similarity.networks import (
    fastest_precision,
    load_checkpoint,
    tokenize,
    unpadded_batches,
)
from sense_tagger.similarity.uses import Use

Item = TypeVar("Item", bound=Hashable)

CHECKPOINT = "sentence-transformers/paraphrase-mpnet-base-v2"
BUNDLED_SCALES = paraphrase.BUNDLED_ADAPTER.with_name("scales.safetensors")

# The layers whose cosines, averaged, best told senses apart on WiC's training pairs.
_USE_LAYERS = {CHECKPOINT: (12,), paraphrase.CHECKPOINT: (3, 4)}
# Bounds the memory that vectors take, however long the table is.
_GROUPS_AT_ONCE = 5_000


def text_similarities(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    return _cosines(pairs, lambda texts: _text_vectors(texts)).mean(axis=(1, 2))


def use_similarities(pairs: Sequence[tuple[Use, Use]]) -> np.ndarray:
    return use_cosines(pairs).mean(axis=(1, 2))


def use_cosines(groups: Sequence[Sequence[Use]]) -> np.ndarray:
    """An array of groups, by every two uses in a group, by layers."""
    # Unscaled, a few large dimensions that all words share would decide the cosine.
    scales = load_file(BUNDLED_SCALES)
    return _cosines(
        groups, lambda uses: (_use_vectors(uses) - scales["mean"]) / scales["deviation"]
    )


def fit_scales(uses: Sequence[Use], path: Path) -> None:
    """Save each dimension's mean and standard deviation over a sample of words in use."""
    vectors = _use_vectors(uses)
    with written_whole(path) as draft:
        save_file({"mean": vectors.mean(0), "deviation": vectors.std(0)}, draft)


def _cosines(
    groups: Sequence[Sequence[Item]], encode: Callable[[list[Item]], np.ndarray]
) -> np.ndarray:
    """`encode` gives an array of items by layers by dimensions."""
    cosines = []
    for start in range(0, len(groups), _GROUPS_AT_ONCE):
        chunk = groups[start : start + _GROUPS_AT_ONCE]
        items = list(dict.fromkeys(item for group in chunk for item in group))
        vectors = encode(items)
        vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
        unit = dict(zip(items, vectors, strict=True))
        for group in chunk:
            cosines.append([(unit[a] * unit[b]).sum(-1) for a, b in combinations(group, 2)])
    return np.array(cosines, dtype=float).clip(-1, 1)


@cache
def _encoder(name: str, device: str) -> tuple[Tokenizer, Any]:
    """A checkpoint, cut after the last layer that is read."""
    architecture = AutoModel if name == CHECKPOINT else AutoModelForSequenceClassification
    tokenizer, network = load_checkpoint(name, architecture)
    del network.base_model.encoder.layer[max(_USE_LAYERS[name]) :]
    return tokenizer, network.base_model.to(device, fastest_precision(device))


@torch.inference_mode()
def _text_vectors(texts: Sequence[str]) -> np.ndarray:
    tokenizer, network = _encoder(CHECKPOINT, current_device())
    encodings = tokenize(tokenizer, texts)
    if unread := sum("[UNK]" in encoding.tokens for encoding in encodings):
        log.info("Texts with signs that the similarity score cannot tell apart: %d.", unread)
    vectors = np.empty((len(texts), 1, network.config.hidden_size), np.float32)
    for rows, ids in unpadded_batches(encodings, "Encoding texts"):
        vectors[rows, 0] = network(ids).last_hidden_state.float().mean(1).cpu().numpy()
    return vectors


def _use_vectors(uses: Sequence[Use]) -> np.ndarray:
    return np.concatenate([_layer_vectors(name, uses) for name in _USE_LAYERS], axis=1)


@torch.inference_mode()
def _layer_vectors(name: str, uses: Sequence[Use]) -> np.ndarray:
    """The mean of each use's word pieces, at each of one checkpoint's chosen layers."""
    tokenizer, network = _encoder(name, current_device())
    layers = _USE_LAYERS[name]
    encodings = tokenize(tokenizer, [use.sentence for use in uses])
    vectors = np.empty((len(uses), len(layers), network.config.hidden_size), np.float32)
    for rows, ids in unpadded_batches(encodings, "Encoding sentences"):
        hidden = network(ids, output_hidden_states=True).hidden_states
        states = torch.stack([hidden[layer] for layer in layers], dim=2).float().cpu().numpy()
        for row, pieces in zip(rows, states, strict=True):
            vectors[row] = pieces[_covered(uses[row], encodings[row].offsets)].mean(0)
    return vectors


def _covered(use: Use, offsets: Sequence[tuple[int, int]]) -> list[bool]:
    covered = [start < use.end and end > use.start for start, end in offsets]
    if not any(covered):
        raise SenseTaggerError(f"{use.text!r} holds nothing that can be read; give a word.")
    return covered
