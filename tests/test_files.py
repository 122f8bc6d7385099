"""Files that other people and programs use too."""

import os
import stat
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.tables.table import read_table

on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows locks a file that is open")


@contextmanager
def open_in_excel(path, others_may_read=True):
    """Excel lets others read its file, unless OneDrive is saving it."""
    import _winapi

    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    handle = _winapi.CreateFile(str(path), access, others_may_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def test_a_draft_is_as_open_to_colleagues_as_its_folder(tmp_path):
    """On Windows, a file keeps the access list of the folder in which it was made."""
    (plain := tmp_path / "plain").mkdir()
    with written_whole(tmp_path / "shares.csv") as draft:
        draft.touch()
        assert stat.filemode(draft.parent.stat().st_mode) == stat.filemode(plain.stat().st_mode)


@on_windows
def test_a_brief_reader_such_as_a_virus_scanner_is_waited_for(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with written_whole(path) as draft:
        draft.write_text("new")
        threading.Timer(0.1, path.open().close).start()
    assert path.read_text() == "new"


@on_windows
def test_a_round_whose_sheet_is_open_in_excel_is_written_once_it_is_closed(essays, tmp_path):
    (sheet := tmp_path / "round.csv").write_text("a,b\n1,2\n")
    with open_in_excel(sheet), pytest.raises(SenseTaggerError, match=r"round\.csv is open.*Excel"):
        sense_tagger.pre_annotate(essays, "see", output=sheet, n=2, blind=2)
    assert sheet.read_text() == "a,b\n1,2\n" and not list(tmp_path.glob(".draft*"))
    sense_tagger.pre_annotate(essays, "see", output=sheet, n=2, blind=2)
    assert len(list(read_table(sheet).rows)) == 4


@on_windows
@pytest.mark.parametrize("arguments", ["agreement t.csv", "tag t.csv -o tagged.csv"])
def test_a_file_that_excel_lets_no_one_read_gives_one_sentence(arguments):
    Path("t.csv").write_text("text,coder1,coder2\nI see it.,yes,no\n")
    command = [sys.executable, "-m", "sense_tagger", *arguments.split()]
    with open_in_excel("t.csv", others_may_read=False):
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert "t.csv is open in another program" in done.stderr and done.stderr.count("\n") == 1
