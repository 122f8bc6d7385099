"""Take stored rounds to their annotators: through Doccano, or in a file each."""

from collections.abc import Sequence
from pathlib import Path

from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.plans import Plan, plan_for
from sense_tagger.annotation.rounds import OpenRound, synchronise, team_for
from sense_tagger.annotation.sheets import next_sheet, write_sheets
from sense_tagger.workspace.dataset import Dataset


def later_sheet(datasets: Sequence[Dataset]) -> Path | None:
    """Where the next round goes if the last one was a sheet, and the user names no other place."""
    last = next(filter(None, (plan_for(each).sheet for each in datasets)), None)
    return next_sheet(Path(last)) if last else None


def deliver(planned: Sequence[tuple[Dataset, Plan]], servers: Servers) -> list[OpenRound]:
    """The words of one command share their sheet."""
    rounds = [x for each, plan in planned if not plan.sheet for x in synchronise(each, servers)]
    if written := [(dataset, plan) for dataset, plan in planned if plan.sheet]:
        datasets, plans = zip(*written, strict=True)
        team = [name for plan in plans for name in team_for(servers, plan)]
        rounds += write_sheets(datasets, Path(plans[0].sheet), team)
    return rounds
