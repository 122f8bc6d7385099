"""Kill the commands that write, and Doccano, at seeded moments, and check that nothing is lost.

python recipes/kill_series.py [--moments 100] [--doccano 10] [--seed 0] [--json]

It needs Linux or macOS, and works in a temporary folder with a Doccano of its own.
"""

import argparse
import json
import math
import random
import signal
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from kill_study import COMMANDS, PRE_ANNOTATE, TEACH, Study
from kill_victims import Command, Ending

from sense_tagger.cli.output import print_table
from sense_tagger.progress import progress_bar

DOCCANO = "Doccano, in mid-push"


@dataclass
class Tally:
    wanted: int
    kills: int = 0
    # Kills after which some of the command's work, but not all, had been stored.
    part_done: int = 0
    # Moments that fell after the command's end, and so count for nothing.
    too_late: int = 0
    faults: list[str] = field(default_factory=list)


class Series:
    def __init__(self, study: Study, moments: int, of_doccano: int, seed: int) -> None:
        self.study, self._random = study, random.Random(seed)
        shares = {name: len(range(n, moments, len(COMMANDS))) for n, name in enumerate(COMMANDS)}
        self.tallies = {name: Tally(n) for name, n in (shares | {DOCCANO: of_doccano}).items()}
        self._seconds: dict[str, list[float]] = defaultdict(list)

    def _is_due(self, victim: str) -> bool:
        return self.tallies[victim].kills < self.tallies[victim].wanted

    def _moment(self, victim: str) -> float:
        """One from each equal stretch of the work, whose length follows the machine's load."""
        tally = self.tallies[victim]
        fraction = (tally.kills + self._random.random()) / tally.wanted
        return fraction * statistics.median(self._seconds[victim][-3:])

    def _run_into_import(self, name: str, seconds: float) -> tuple[Command, bool]:
        """Wait until Doccano has been importing for so long. False if it finished before that."""
        # Doccano keeps an upload here from its arrival until its lines are stored.
        uploads = partial((self.study.server.home / "uploads").glob, "*/*")
        before, command = set(uploads()), Command(*self.study.arguments(name))
        while not (arrived := set(uploads()) - before) and not command.ends_within(0.002):
            pass
        begun = time.monotonic()
        while any(map(Path.exists, arrived)) and not command.ends_within(0.001):
            if time.monotonic() - begun >= seconds:
                return command, True
        if arrived:
            self._seconds[DOCCANO].append(time.monotonic() - begun)
        return command, False

    def _measure(self, name: str) -> Ending:
        ending = self._run_into_import(name, math.inf)[0].wait()
        self._seconds[name].append(ending.seconds)
        return ending

    def _kill_command(self, name: str, moment: float) -> tuple[Ending, bool]:
        command = Command(*self.study.arguments(name))
        if not command.ends_within(moment):
            command.signal(signal.SIGKILL)
        ending = command.wait()
        if not ending.cut_short:
            self._seconds[name].append(ending.seconds)
        return ending, ending.status == -signal.SIGKILL and ending.cut_short

    def _kill_doccano(self, name: str, moment: float) -> tuple[Ending, bool]:
        (server,) = self.study.server.processes()
        command, importing = self._run_into_import(name, moment)
        if importing:
            server.kill()
        ending = command.wait()
        return ending, ending.status == 1 and ending.output.startswith("Doccano does not answer")

    def _step(self, name: str, victim: str | None) -> bool:
        """Run one command to its end, by way of a kill if there is a victim. False on a fault."""
        study, tally = self.study, self.tallies[victim or name]
        faults: list[str] = []
        if victim:
            before, moment = study.state(), self._moment(victim)
            kill = self._kill_doccano if victim == DOCCANO else self._kill_command
            ending, landed = kill(name, moment)
            tally.kills += landed
            tally.too_late += not landed
            if landed:
                between = study.state()
                faults += study.damage()
                ending = Command(*study.arguments(name)).wait()
                tally.part_done += between not in (before, study.state())
        else:
            ending = self._measure(name)
        if ending.status not in (0, -signal.SIGKILL):
            faults.append(f"it failed: {ending.output.strip()}")
        when = f"{name}, killed at {moment:.3f} s" if victim else name
        faults = faults or study.faults(name)
        tally.faults += (f"{when}: {fault}" for fault in faults)
        return not faults

    def _whole_study(self, victims: dict[str, str]) -> bool:
        self.study.begin_anew()
        for name in COMMANDS:
            if name == TEACH:
                self.study.annotate()
            if not self._step(name, victims.get(name)):
                return False
        return True

    def run(self) -> dict[str, Tally]:
        """Ends at the first fault."""
        # The first study starts Doccano and fills the caches, so only the second is a measure.
        sound = self._whole_study({})
        self._seconds.clear()
        sound = sound and self._whole_study({})
        with progress_bar("Killing"):
            while sound and (due := list(filter(self._is_due, self.tallies))):
                victims = {name: name for name in due}
                if due == [DOCCANO]:
                    victims = {(PRE_ANNOTATE, TEACH)[self.tallies[DOCCANO].kills % 2]: DOCCANO}
                sound = self._whole_study(victims)
        return self.tallies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moments", type=int, default=100, help="kills of commands, in all")
    parser.add_argument("--doccano", type=int, default=10, help="kills of Doccano")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        study = Study(Path(folder).resolve())
        try:
            tallies = Series(study, given.moments, given.doccano, given.seed).run()
        finally:
            study.server.stop()
    faults = [fault for tally in tallies.values() for fault in tally.faults]
    if given.json:
        print(json.dumps({victim: asdict(tally) for victim, tally in tallies.items()}, indent=1))
    else:
        print_table(
            ("victim", "kills", "with work part done", "too late to count", "faults"),
            (
                (name, t.kills, t.part_done, t.too_late, len(t.faults))
                for name, t in tallies.items()
            ),
        )
        print(*faults or ["Nothing was lost or doubled."], sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
