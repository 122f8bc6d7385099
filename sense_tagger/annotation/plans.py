"""What a dataset's rounds work towards, and who gets them. Each round repeats the last one's."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from sense_tagger.annotation.doccano.moving import move_to
from sense_tagger.annotation.doccano.servers import OWN, server_address
from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import read_plan, save_plan


@dataclass(frozen=True)
class Plan:
    # How many uncertain and blind lines a round has. None leaves it to the loop.
    n: int | None = None
    blind: int | None = None
    # In points, for each part by `by` of the lines that meet `where`.
    margin: float = Query.margin
    by: str | None = None
    where: tuple[str, ...] = ()
    senses: bool = False
    annotators: tuple[str, ...] = ()
    # The share of lines that go to several annotators, and to how many.
    overlap: float = 0.2
    readers: int = 2
    adjudicator: str | None = None
    server: str = OWN
    # The file that rounds are written to, in place of Doccano.
    sheet: str | None = None

    def __post_init__(self) -> None:
        if min(self.n or 0, self.blind or 0) < 0 or not 0 <= self.overlap <= 1 or self.readers < 2:
            raise SenseTaggerError(
                "A round cannot be made so; give -n and --blind as 0 or more, --overlap from 0 "
                "to 1, and --readers as 2 or more."
            )
        _ = self.query.conditions

    @property
    def query(self) -> Query:
        return Query(self.by, self.where, margin=self.margin)


def plan_for(
    dataset: Dataset,
    *,
    url: str | None = None,
    output: str | Path | None = None,
    margin: float | None = None,
    by: str | None = None,
    where: Sequence[str] | str | None = None,
    annotators: Sequence[str] | str | None = None,
    **changes: Any,
) -> Plan:
    """The stored plan, with the changes that are not None. A new `url` is kept at once.

    A margin, `by` or `where` sets a new aim: it has only the parts and conditions given with it,
    and leaves the size of rounds to the loop again.
    """
    if url is not None and output is not None:
        raise SenseTaggerError("A round goes to Doccano or to a file; give --url or -o, not both.")
    if url is not None:
        move_to(dataset, server_address(url))
    fields = read_plan(dataset)
    if margin is not None or by or where:
        fields |= {"by": by, "where": as_list(where), "n": None, "blind": None}
    changes |= {"margin": margin, "annotators": as_list(annotators) or None}
    changes |= {"sheet": output and str(Path(output).expanduser().resolve())}
    fields |= {name: value for name, value in changes.items() if value is not None}
    if url is not None:
        fields |= {"server": server_address(url), "sheet": None}
    fields |= {name: tuple(fields.get(name, ())) for name in ("annotators", "where")}
    return Plan(**fields)


def keep_plan(dataset: Dataset, plan: Plan) -> None:
    """Asking for no lines at all only takes answers in, and is not repeated."""
    if plan.n == plan.blind == 0:
        before = plan_for(dataset)
        plan = replace(plan, n=before.n, blind=before.blind)
    save_plan(dataset, asdict(plan))
