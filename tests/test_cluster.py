"""`tag --scheduler` on a real local Dask cluster."""

import ctypes
import os
import threading
import time

import psutil
import pytest
from distributed import Client, LocalCluster

import sense_tagger
from sense_tagger.model.encoder import Encoder


@pytest.mark.skipif(
    os.name == "nt" and hasattr(ctypes.cdll.ntdll, "wine_get_version"),
    reason="Dask waits for ever for Wine's clock to tick as coarsely as that of Windows",
)
def test_the_output_equals_one_processs_though_a_worker_is_killed(essays, tmp_path, monkeypatch):
    for number, essay in enumerate(list(essays.iterdir())):
        for part, paragraph in enumerate(essay.read_text(encoding="utf-8").split("\n\n")):
            (essays / f"{number}-{part}.txt").write_text(paragraph, encoding="utf-8")
        essay.unlink()
    sense_tagger.tag(essays, "alone.csv", workspace="alone")
    monkeypatch.setenv("SENSE_TAGGER_CACHE", str(tmp_path / "cache"))
    # In this process only: every vector has to come from the workers.
    monkeypatch.setattr(Encoder, "compute", lambda *given: pytest.fail("encoded locally"))
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        pids, killed = client.run(lambda: psutil.Process().pid), []

        def kill_a_busy_worker():
            for _ in range(3000):
                tasks = list(cluster.scheduler.tasks.values())
                busy = [t.processing_on for t in tasks if "work" in str(t.key) and t.processing_on]
                if busy and (tmp_path / "cache" / "vectors").exists():
                    psutil.Process(pids[busy[0].address]).kill()
                    killed.append(busy[0].address)
                    return
                time.sleep(0.02)

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        sense_tagger.tag(essays, "cluster.csv", scheduler=cluster.scheduler_address, device="cpu")
        killer.join()
    assert killed
    assert (tmp_path / "cluster.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()
