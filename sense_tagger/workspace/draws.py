"""A draw: one act of random sampling, as it is stored and exported."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from secrets import token_hex
from typing import TYPE_CHECKING, Any

from sense_tagger.lines import now

if TYPE_CHECKING:
    import numpy as np

# A draw's frame has such a row for each line. `chance` is that of being taken, for a line that no
# earlier draw took. `predicted` is a place in the draw's `senses`, and `confidence` is in 255ths.
FRAME_ROW = [("chance", "<f4"), ("stratum", "<i4"), ("predicted", "<i2"), ("confidence", "u1")]
# The stratum of a line that the draw could not reach, and the prediction where there was no model.
NONE = -1
_LISTS_OF_LINES = ("taken", "for_training", "counted", "learned", "model_labelled")


class Role(StrEnum):
    """A line's part in the design. All but TRAINING also name the kind of draw that gives it."""

    TRAINING = "training"
    BLIND = "blind"
    # From a sample that the user drew, and declared to be random.
    RANDOM = "random"
    # Sent by --all, with a pre-label. It trains, and so measures only the model that came before.
    REST = "rest"


@dataclass(frozen=True)
class Draw:
    kind: Role
    taken: Sequence[str] = ()
    # The lines that its round chose for training, with no regard to any draw.
    for_training: Sequence[str] = ()
    # Lines that had a label before any draw could have reached them.
    counted: Sequence[str] = ()
    # By annotator, the round's lines in the random order in which she is shown them.
    queues: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The model that made its strata, the senses that it predicted, and the lines that it knew.
    model: str | None = None
    senses: Sequence[str] = ()
    learned: Sequence[str] = ()
    # A line once for each of its model-labelled labels, oldest first, that no earlier draw lists.
    model_labelled: Sequence[str] = ()
    # The same in every workspace that the draw is exported to.
    key: str = field(default_factory=lambda: token_hex(8))
    time: str = field(default_factory=now)

    def renaming(self, name: Callable[[Any], Any]) -> "Draw":
        """With each line under another name. The store numbers lines, as their ids can change."""
        lists: dict[str, Any] = {key: [*map(name, getattr(self, key))] for key in _LISTS_OF_LINES}
        queues = {reader: [*map(name, lines)] for reader, lines in self.queues.items()}
        return replace(self, **lists, queues=queues)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Draw":
        return cls(**{**fields, "kind": Role(fields["kind"])})


def empty_frame(size: int) -> "np.ndarray":
    # Imported here because `status` reads draws without loading NumPy.
    import numpy as np

    return np.full(size, np.array((0, NONE, NONE, 0), FRAME_ROW))


def pack_frame(frame: "np.ndarray") -> bytes:
    return zlib.compress(frame.tobytes())


def unpack_frame(packed: bytes, size: int) -> "np.ndarray":
    """Lines that were numbered after the draw are beyond its reach."""
    import numpy as np

    frame = empty_frame(size)
    rows = np.frombuffer(zlib.decompressobj().decompress(packed, frame.nbytes + 1), FRAME_ROW)
    frame[: len(rows)] = rows
    return frame
