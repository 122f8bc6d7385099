"""How soon the annotation page shows the next line, with keys 30 ms apart and replies of 300 ms.

It needs Chromium and the `test` extra. The answers go to a workspace that is then deleted.
"""

import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import sense_tagger

LINES = 100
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


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder) / "workspace"
        try:
            sent = sense_tagger.pre_annotate(
                "PHILO-sample", "see", n=0, blind=LINES, workspace=workspace
            )
            password = sense_tagger.annotator_passwords(workspace)["annotator"]
            delays = delays_in_ms(f"{sent.rounds[0].url}#login=annotator:{password}")
        finally:
            sense_tagger.stop_server(workspace=workspace)
    median, longest = statistics.median(delays), max(delays)
    print(f"{len(delays)} keys: median {median:.0f} ms, longest {longest:.0f} ms")


if __name__ == "__main__":
    main()
