"""The calls that only a Doccano with our plug-in answers. Its side is in data/doccano/plug_in."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sense_tagger.annotation.doccano.client import Doccano

_API = "v1/sense-tagger"
# A proxy limits the size of a request, and a passage with its surroundings has about 5 kB.
_PASSAGES_PER_REQUEST = 300


@dataclass(frozen=True)
class Outlook:
    """What follows the lines that wait. Never a share, which could sway the answers."""

    # What the researcher runs next.
    command: str
    # About how many more lines the annotator will get.
    later: int | None = None
    done: bool = False
    team: bool = False


def publish_page(doccano: Doccano, project: int, page: Mapping[str, Any]) -> list[str]:
    """Returns the keys of the lines that have no passage yet, and so are not shown."""
    return doccano.post(f"{_API}/projects/{project}/publish/page", json=page)


def publish_passages(doccano: Doccano, project: int, passages: Mapping[str, Any]) -> None:
    by_key = list(passages.items())
    for first in range(0, len(by_key), _PASSAGES_PER_REQUEST):
        part = dict(by_key[first : first + _PASSAGES_PER_REQUEST])
        doccano.post(f"{_API}/projects/{project}/publish/passages", json=part)


def publish_outlook(doccano: Doccano, project: int, outlook: Outlook) -> None:
    doccano.post(f"{_API}/projects/{project}/publish/outlook", json=asdict(outlook))


def promise_next_round(doccano: Doccano, projects: Sequence[int], seconds: float) -> None:
    """For so long, a finished round says that the next is coming."""
    doccano.post(f"{_API}/watch", json={"projects": list(projects), "seconds": seconds})


def delete_unconfirmed(doccano: Doccano, project: int, examples: Sequence[int]) -> None:
    doccano.post(f"{_API}/projects/{project}/withdraw", json={"ids": list(examples)})
