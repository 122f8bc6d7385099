"""Load a public transformer, and feed it so that no text's result depends on its neighbours."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import torch
from tokenizers import Encoding, Tokenizer
from transformers.utils import logging as transformers_logging

from sense_tagger.errors import SenseTaggerError
from sense_tagger.model.checkpoints import checkpoint_folder
from sense_tagger.model.device import current_device
from sense_tagger.progress import progress_bar

MAX_PIECES = 512
_PIECES_IN_BATCH = 2048


def load_checkpoint(name: str, architecture: Any) -> tuple[Tokenizer, Any]:
    """A checkpoint's tokenizer, which neither cuts nor pads, and its frozen network."""
    folder = checkpoint_folder(name)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    transformers_logging.disable_progress_bar()
    return tokenizer, architecture.from_pretrained(folder).eval().requires_grad_(False)


def fastest_precision(device: str) -> torch.dtype:
    """bfloat16 is over three times as fast on a CPU built for it, and slower on any other."""
    native = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def tokenize(tokenizer: Tokenizer, texts: Sequence[str | tuple[str, str]]) -> list[Encoding]:
    """Split texts, or pairs of texts, into word pieces; refuse any that a network cannot read."""
    encodings = tokenizer.encode_batch(list(texts))
    for text, encoding in zip(texts, encodings, strict=True):
        if len(encoding) > MAX_PIECES:
            kind, start = ("text", text) if isinstance(text, str) else ("pair", text[0])
            raise SenseTaggerError(
                f"The {kind} that begins {start[:40]!r} has {len(encoding):,} word pieces, over "
                f"the limit of {MAX_PIECES}; compare it sentence by sentence."
            )
    return encodings


def unpadded_batches(
    encodings: Sequence[Encoding], description: str
) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Positions in `encodings` and their piece ids, in batches of one length each."""
    device = current_device()
    by_length = sorted(range(len(encodings)), key=lambda row: len(encodings[row]))
    with progress_bar(description, sum(map(len, encodings))) as advance:
        for length, group in groupby(by_length, key=lambda row: len(encodings[row])):
            rows, size = list(group), _PIECES_IN_BATCH // length
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                yield batch, torch.tensor([encodings[row].ids for row in batch], device=device)
                advance(length * len(batch))
