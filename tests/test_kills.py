"""Kills, interrupts, a full disk, a read-only folder and commands at once, through the CLI."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

if os.name == "nt":
    pytest.skip("these tests fork, and send signals", allow_module_level=True)
sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))

from kill_series import Series
from kill_study import BLIND, COMMANDS, IMPORT, PRE_ANNOTATE, TEACH, TRAIN, UNCERTAIN, Study
from kill_victims import Command

import sense_tagger
from sense_tagger.annotation.doccano.server import LocalServer
from sense_tagger.files import written_whole
from sense_tagger.workspace.store import open_workspace


@pytest.fixture(scope="module")
def one_study(tmp_path_factory):
    made = Study(tmp_path_factory.mktemp("kills"))
    yield made
    made.server.stop()


@pytest.fixture
def study(one_study):
    one_study.begin_anew()
    return one_study


def finish(study, name):
    ending = Command(*study.arguments(name)).wait()
    assert ending.status == 0, ending.output
    assert study.faults(name) == []
    if name == PRE_ANNOTATE:
        study.annotate()


def is_one_sentence(output):
    told = [row for row in output.splitlines() if row != "Starting Doccano."]
    return len(told) == 1 and told[0].endswith(".") and "free disk space" in told[0]


def test_kills_at_seeded_moments_lose_and_double_nothing(study):
    tallies = Series(study, moments=4, of_doccano=1, seed=0).run().values()
    assert [fault for tally in tallies for fault in tally.faults] == []
    assert [tally.kills for tally in tallies] == [1] * 5


def test_the_series_would_notice_a_fault(study):
    finish(study, PRE_ANNOTATE)
    finish(study, TEACH)
    with open_workspace(study.workspace) as store:
        store.execute("UPDATE labels SET line_id = 'another' WHERE number = 1")
        project = store.value("SELECT remote_id FROM projects")
    study.doccano.import_rows(project, study.doccano.export_rows(project, False)[:1])
    next(study.workspace.glob("models/*/see/head.safetensors")).write_bytes(b"")
    faults = " ".join(study.faults(TEACH))
    assert all(what in faults for what in ("1 labels were lost", "25 lines", "not whole"))


def test_two_commands_at_once_take_turns(study):
    for name in (PRE_ANNOTATE, TEACH):
        both = [Command(*study.arguments(name)) for _ in range(2)]
        assert [command.wait().status for command in both] == [0, 0]
        assert study.faults(name) == []
        if name == PRE_ANNOTATE:
            study.annotate()


def test_ctrl_c_leaves_no_traceback_and_doccano_running(study):
    study.server.stop()
    command = Command(*study.arguments(PRE_ANNOTATE))
    while not study.server.processes():
        assert not command.ends_within(0.02)
    (server,) = study.server.processes()
    command.signal(signal.SIGINT)
    ending = command.wait()
    assert ending.status == 130 and "Traceback" not in ending.output
    finish(study, PRE_ANNOTATE)
    assert study.server.processes() == [server]


def test_a_copied_workspace_gets_its_own_doccano(study, tmp_path):
    finish(study, PRE_ANNOTATE)
    url = study.server.url()
    copy = shutil.copytree(study.workspace.parent, tmp_path / "copy") / "workspace"
    try:
        assert not sense_tagger.server_status(workspace=copy).running
        ending = Command("teach", "essays", "--workspace", copy).wait()
        assert f"{UNCERTAIN + BLIND} new labels" in ending.output
        assert LocalServer(copy).url() not in (None, url)
        # Put back in place of a running one, as from a backup, it must not inherit that server.
        shutil.copytree(copy.rename(tmp_path / "old"), copy)
        deadline = time.monotonic() + 60
        while LocalServer(copy).processes():
            assert time.monotonic() < deadline
            time.sleep(0.1)
    finally:
        sense_tagger.stop_server(workspace=copy)
    assert study.server.url() == url and study.faults(PRE_ANNOTATE) == []


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small disk takes the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk, but=0):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(2**16))
    os.truncate(disk / "filler", max((disk / "filler").stat().st_size - but, 0))


def test_a_full_disk_gives_one_sentence_and_the_next_run_works(small_disk):
    study = Study(small_disk)
    try:
        sense_tagger.start_server(workspace=study.workspace)
        for name in COMMANDS:
            for room in (0, 20_000):
                fill(small_disk, but=room)
                ending = Command(*study.arguments(name)).wait()
                assert ending.status == 1 and is_one_sentence(ending.output), ending.output
                (small_disk / "filler").unlink()
                assert list(study.damage()) == []
            finish(study, name)
    finally:
        study.server.stop()


def test_a_read_only_workspace_gives_one_sentence_and_can_still_be_exported(study, tmp_path):
    # Root obeys permissions only once it has given up the right to override them.
    humble = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    if humble and not shutil.which("setpriv"):
        pytest.skip("install setpriv, or run the tests as another user than root")

    def run(*arguments):
        command = [*humble, sys.executable, "-m", "sense_tagger", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    finish(study, PRE_ANNOTATE)
    finish(study, TEACH)
    before = study.state()
    subprocess.run(["chmod", "-R", "a-w", study.workspace], check=True)
    try:
        refused = run(*study.arguments(IMPORT))
        exported = run("labels", "export", "-o", "labels.csv", "--workspace", study.workspace)
    finally:
        subprocess.run(["chmod", "-R", "u+w", study.workspace], check=True)
    assert refused.returncode == 1 and is_one_sentence(refused.stderr), refused.stderr
    assert exported.returncode == 0 and study.state() == before
    assert len((tmp_path / "labels.csv").read_bytes().splitlines()) > UNCERTAIN + BLIND
    finish(study, IMPORT)
    finish(study, TRAIN)


def test_a_killed_writers_draft_is_never_read_and_goes_at_the_next_write(labelled, tmp_path):
    models, mine = tmp_path / "workspace" / "models", ".draft-of-my-paper"
    (models / mine).mkdir(parents=True)
    killed = (
        "import os, shutil, sys, pathlib, sense_tagger.files, sense_tagger.words\n"
        "with sense_tagger.files.written_whole(pathlib.Path(sys.argv[1])) as draft:\n"
        "    shutil.copytree(sense_tagger.words.DATA / 'bundled', draft)\n"
        "    os.kill(os.getpid(), 9)"
    )
    for _ in range(3):
        assert subprocess.run([sys.executable, "-c", killed, models / "half"]).returncode == -9
    assert len(list(models.iterdir())) == 2
    with pytest.raises(sense_tagger.SenseTaggerError, match=r"one of bundled\.$"):
        sense_tagger.tag(labelled, "tagged.csv", model="half")
    with written_whole(models / "outer") as outer, written_whole(models / "inner") as inner:
        outer.touch()
        inner.touch()
    assert {path.name for path in models.iterdir()} == {mine, "outer", "inner"}
