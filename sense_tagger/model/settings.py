"""How lines become vectors. A saved model names its settings, and keeps running with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import digest
from sense_tagger.words import Word


@dataclass(frozen=True)
class EncoderSettings:
    name: str = "FacebookAI/roberta-base"
    # The checkpoint is cut after this many layers, or kept whole if it has fewer.
    layers: int = 8
    # How many word pieces are read to each side of the target, within its sentence.
    left: int = 14
    right: int = 18
    # Eight-bit arithmetic on a CPU. Without it, and on a GPU, the checkpoint runs in torch.
    quantised: bool = True
    # The digest of a small low-rank change to the checkpoint, and where its file is now.
    adapter: str | None = None
    adapter_file: Path | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        sizes = (self.layers, self.left, self.right)
        if not all(isinstance(n, int) and n > 0 for n in sizes) or self.left + self.right > 480:
            raise SenseTaggerError(
                "An encoder's layers, left and right must be whole numbers above 0, with left and "
                "right at most 480 together; mend the word file's [encoder] table."
            )

    @property
    def key(self) -> str:
        return digest(repr(self), 16)

    def changed(self, changes: Mapping[str, Any]) -> "EncoderSettings":
        if unknown := changes.keys() - {"name", "layers", "left", "right", "quantised"}:
            raise SenseTaggerError(
                f"An encoder has no setting '{unknown.pop()}'; use name, layers, left or right."
            )
        return replace(self, **changes)


def settings_for(word: Word) -> EncoderSettings:
    return EncoderSettings().changed(word.encoder)
