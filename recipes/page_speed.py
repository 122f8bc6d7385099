"""How soon the annotation page shows the next line, with keys 30 ms apart and replies of 300 ms.

With --data, also the wait between rounds on PHILO under `pre-annotate --watch`.
It needs Chromium and the `test` extra. The answers go to a workspace that is then deleted.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

import sense_tagger

LINES = 100
ROUNDS, SECONDS_A_LINE = 3, 0.5
SLOW_LINK = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
# A task that is queued during a frame runs once that frame has been painted.
STOPWATCH = """() => {
    window.delays = [];
    const painted = (event) => () => delays.push(performance.now() - event.timeStamp);
    const timed = (event) => requestAnimationFrame(() => setTimeout(painted(event)));
    addEventListener("keydown", timed, true);
}"""


def delays_in_ms(link: str) -> list[float]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link)
        page.wait_for_selector("mark")
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", SLOW_LINK)
        page.evaluate(STOPWATCH)
        for _ in range(LINES):
            page.keyboard.press("0", delay=30)
        page.wait_for_selector("text=This round is finished")
        return page.evaluate("delays")


def waits_in_seconds(books: Path, workspace: Path) -> Iterator[float]:
    """From each round's last key until the next round's first line is shown."""
    sense_tagger.add_corpus("books", books, workspace=workspace)
    # A margin that these rounds cannot reach.
    sent = sense_tagger.pre_annotate("books", "see", n=20, blind=30, margin=1, workspace=workspace)
    password = sense_tagger.annotator_passwords(workspace)["annotator"]
    command = ["pre-annotate", "books", "-w", "see", "--watch", "--workspace", str(workspace)]
    watcher = subprocess.Popen(
        [sys.executable, "-m", "sense_tagger", *command], stdout=subprocess.DEVNULL
    )
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"{sent.rounds[0].url}#login=annotator:{password}")
            page.wait_for_selector("mark")
            for _ in range(ROUNDS):
                while page.get_by_text(re.compile(r"^Line \d+ of")).count():
                    time.sleep(SECONDS_A_LINE)
                    page.keyboard.press("1")
                start = time.perf_counter()
                page.wait_for_selector("text=Line 1 of", timeout=120_000)
                yield time.perf_counter() - start
    finally:
        watcher.terminate()
        watcher.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the evaluation data's folder")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder) / "workspace"
        try:
            sent = sense_tagger.pre_annotate(
                "PHILO-sample", "see", n=0, blind=LINES, workspace=workspace
            )
            password = sense_tagger.annotator_passwords(workspace)["annotator"]
            delays = delays_in_ms(f"{sent.rounds[0].url}#login=annotator:{password}")
            waits = list(waits_in_seconds(data / "gutenberg" / "cache", workspace)) if data else []
        finally:
            sense_tagger.stop_server(workspace=workspace)
    median, longest = statistics.median(delays), max(delays)
    print(f"{len(delays)} keys: median {median:.0f} ms, longest {longest:.0f} ms")
    if waits:
        print(f"Between rounds: {', '.join(f'{wait:.1f}' for wait in waits)} s")


if __name__ == "__main__":
    main()
