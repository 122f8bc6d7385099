"""Time each command as a user waits for it, on PHILO or on a corpus of scale.py.

    python recipes/waiting.py --data DATA [--large FOLDER]

Doccano must be installed already. The annotator is a script that accepts every pre-label.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sense_tagger
from sense_tagger.annotation.doccano.servers import OWN, Servers
from sense_tagger.files import cache_folder
from sense_tagger.workspace.store import open_workspace

FIRST_SENTENCE = "import sense_tagger; sense_tagger.load()('I saw her')"
ON_ANY_CORPUS = (
    "status",
    "tag {} -o tagged.csv",
    "estimate {}",
    "agreement {}",
    "labels export -o labels.csv",
    "ngrams {}",
    "plot {} --word see -o see.png",
    "similar 'I see what you mean' {}",
    "report {} --word see -o report.html",
)
ON_BNC_LABELS = ("evaluate BNC", "train BNC", "optimise BNC --word see")


def timed(command: str, remark: str = "", python: str = "-m sense_tagger") -> None:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *shlex.split(f"{python} {command}")], capture_output=True
    )
    failed = f" FAILED: {done.stderr.decode()[-300:]}" if done.returncode else ""
    print(f"{time.perf_counter() - start:6.1f} s  {command}{remark}{failed}", flush=True)


def answer_every_line() -> None:
    with open_workspace(None) as workspace:
        doccano = Servers(workspace).connect(OWN)
        for project in doccano.get("v1/projects")["results"]:
            path = f"v1/projects/{project['id']}"
            first = doccano.get(f"{path}/category-types")[0]["id"]
            for row in doccano.export_rows(project["id"], confirmed_only=False):
                if not row["cats"]:
                    doccano.post(f"{path}/examples/{row['id']}/categories", json={"label": first})
                doccano.post(f"{path}/examples/{row['id']}/states", json={})


def time_the_loop(corpus: str) -> None:
    try:
        timed(f"pre-annotate {corpus}", ", the first time")
        timed(f"pre-annotate {corpus}", ", again")
        answer_every_line()
        timed(f"teach {corpus}")
        for command in ON_ANY_CORPUS:
            timed(command.format(corpus))
    finally:
        sense_tagger.stop_server()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--large", type=Path, help="a corpus's folder that scale.py --keep left")
    arguments = parser.parse_args()
    data, doccano, home = arguments.data.resolve(), cache_folder("doccano"), Path.cwd()
    os.environ.pop("SENSE_TAGGER_WORKSPACE", None)
    with tempfile.TemporaryDirectory() as scratch:
        # For PHILO the cache starts empty, but for Doccano. A large corpus has been tagged once.
        cache = (arguments.large.resolve().parent if arguments.large else Path(scratch)) / "cache"
        cache.mkdir(exist_ok=True)
        if not (cache / "doccano").exists():
            (cache / "doccano").symlink_to(doccano)
        os.environ["SENSE_TAGGER_CACHE"] = str(cache)
        os.chdir(arguments.large or scratch)
        if arguments.large:
            time_the_loop("corpus")
        else:
            timed("--help")
            timed(f"corpus fetch PHILO --us-only --mirror {shlex.quote(str(data / 'gutenberg'))}")
            time_the_loop("PHILO")
            timed(shlex.quote(FIRST_SENTENCE), python="-c")
            timed(f"labels import BNC {shlex.quote(str(data / 'bnc-gold' / 'see.tsv'))}")
            for command in ON_BNC_LABELS:
                timed(command)
        os.chdir(home)


if __name__ == "__main__":
    main()
