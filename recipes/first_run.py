"""What `make run` costs from a fresh clone to the first line: downloads, disk and time.

    python recipes/first_run.py [COMMIT]

It clones the commit, and runs it with empty caches. It counts every byte that this machine receives
meanwhile, so run nothing beside it. Packages that pip finds on a local disk are not counted.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]


def received_bytes() -> int:
    counts = psutil.net_io_counters(pernic=True)
    return sum(each.bytes_recv for name, each in counts.items() if not name.startswith("lo"))


def disk_bytes(folder: Path) -> int:
    """uv links one file into several places, so each is counted once."""
    found = (path.lstat() for path in folder.rglob("*"))
    return sum({status.st_ino: status.st_size for status in found}.values())


def main(commit: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        clone, cache = Path(scratch, "clone"), Path(scratch, "cache")
        subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "-q", commit], cwd=clone, check=True)
        caches = (
            "XDG_CACHE_HOME",
            "HF_HOME",
            "PIP_CACHE_DIR",
            "UV_CACHE_DIR",
            "SENSE_TAGGER_CACHE",
        )
        environment = os.environ | {name: str(cache / name) for name in caches}
        environment.pop("PYTHONPATH", None)
        received, started, before = received_bytes(), time.monotonic(), os.times()
        try:
            subprocess.run(["make", "run"], cwd=clone, env=environment, check=True)
            seconds, after = time.monotonic() - started, os.times()
        finally:
            stop = [f"{clone}/.venv/bin/sense-tagger", "server", "stop"]
            subprocess.run(stop, cwd=clone, env=environment)
        cpu = after.children_user + after.children_system
        cpu -= before.children_user + before.children_system
        print(f"downloaded: {(received_bytes() - received) / 1e6:,.0f} MB")
        print(f"on disk: {disk_bytes(Path(scratch)) / 1e6:,.0f} MB")
        print(f"to the first line: {seconds:.0f} s, with {cpu:.0f} s of CPU time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="HEAD")
    main(parser.parse_args().commit)
