"""The words that a masked language model would put in a target's place."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Line
from sense_tagger.model.checkpoints import checkpoint_folder
from sense_tagger.model.device import current_device
from sense_tagger.model.encoder import Encoder, chunks
from sense_tagger.model.pieces import Splitter
from sense_tagger.model.runners import read_config
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.windows import Window

_PER_LINE = 50
# The cache holds half floats, which are exact only up to this, so a piece's id takes two.
_BASE = 2048


class _MaskingSplitter(Splitter):
    @cached_property
    def _mask(self) -> int:
        added = self._tokenizer.get_added_tokens_decoder().items()
        return next(piece for piece, token in added if "mask" in token.content.lower())

    def split(self, window: Window) -> tuple[list[int], int]:
        # "a" is one piece in every vocabulary, and so holds the mask's place.
        pieces, target = super().split(window._replace(target="a"))
        pieces[target] = self._mask
        return pieces, target

    def text_of(self, piece: int) -> str:
        return self._tokenizer.decode([piece]).strip().lower()


class Substituter(Encoder):
    """An encoder with all of its layers, whose vector for a line lists the likeliest pieces."""

    _cache_prefix = "substitutes-"

    def __init__(self, settings: EncoderSettings) -> None:
        layers = read_config(checkpoint_folder(settings.name)).get("num_hidden_layers", 1)
        super().__init__(replace(settings, layers=layers), current_device())

    @cached_property
    def splitter(self) -> _MaskingSplitter:
        return _MaskingSplitter(self._checkpoint, self.settings)

    @cached_property
    def _head(self) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model, found = transformers.AutoModelForMaskedLM.from_pretrained(
            self._checkpoint, use_safetensors=True, dtype="float32", output_loading_info=True
        )
        head = getattr(model, "lm_head", None) or getattr(model, "cls", None)
        if found["missing_keys"] or head is None:
            raise SenseTaggerError(
                f"{self.settings.name} cannot fill in a masked word; leave out --substitutes."
            )
        return head.requires_grad_(False)

    def compute(
        self, windows: Sequence[Window], advance: Callable[[float], None] = lambda steps: None
    ) -> dict[Window, np.ndarray]:
        import torch

        head, found = self._head, {}
        for chunk in chunks(super().compute(windows, advance).items(), 256):
            states = torch.from_numpy(np.array([state for _, state in chunk], np.float32))
            best = head(states).topk(_PER_LINE).indices.numpy()
            for (window, _), pieces in zip(chunk, best, strict=True):
                found[window] = np.concatenate(np.divmod(pieces, _BASE)).astype(np.float16)
        return found

    def substitutes(self, lines: Sequence[Line]) -> list[list[str]]:
        """Each line's, likeliest first."""
        high, low = np.hsplit(self.encode(lines).astype(int), 2)
        pieces = (high * _BASE + low).tolist()
        texts = {piece: self.splitter.text_of(piece) for piece in set().union(*pieces)}
        return [[texts[piece] for piece in row if texts[piece].isalpha()] for row in pieces]
