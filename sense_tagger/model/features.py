"""The kinds of vector that a head can be made for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Line
from sense_tagger.model.bags import BagSettings, hash_bags
from sense_tagger.model.encoder import get_encoder
from sense_tagger.model.settings import EncoderSettings


@dataclass(frozen=True)
class ListenerSettings:
    """Vectors that a spaCy pipeline's own `transformer` component supplies."""

    name: str
    width: int


Features = EncoderSettings | ListenerSettings | BagSettings

_KINDS: dict[str, type[Features]] = {
    "encoder": EncoderSettings,
    "listener": ListenerSettings,
    "bag": BagSettings,
}


def features_to_dict(settings: Features) -> dict[str, Any]:
    kind = next(name for name, each in _KINDS.items() if isinstance(settings, each))
    return {"kind": kind} | {
        f.name: getattr(settings, f.name) for f in fields(settings) if f.compare
    }


def features_from_dict(saved: Mapping[str, Any]) -> Features:
    values = dict(saved)
    return _KINDS[values.pop("kind")](**values)


def encode(settings: Features, lines: Sequence[Line], cached: bool = True) -> Any:
    """A matrix with a row a line; for bags of words, a sparse one."""
    if isinstance(settings, BagSettings):
        return hash_bags(settings, lines)
    if isinstance(settings, ListenerSettings):
        raise SenseTaggerError(
            f"This head was made for the vectors of a pipeline's {settings.name} transformer; "
            "use it in that pipeline, or train one with: sense-tagger train"
        )
    return get_encoder(settings).encode(lines, cached)
