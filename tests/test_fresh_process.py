"""The new interpreter that works for a forked process."""

import subprocess
import sys
from functools import partial

import pytest

from sense_tagger import SenseTaggerError
from sense_tagger.model.fresh_process import FreshProcess

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")


def test_a_pools_worker_in_an_unguarded_script_gets_one_that_ends_with_it(tmp_path):
    (tmp_path / "counting.py").write_text(
        """
def make(total):
    def add(numbers):
        nonlocal total
        total += sum(numbers)
        return total
    return add
"""
    )
    (tmp_path / "use.py").write_text(
        """
import multiprocessing, counting
from sense_tagger.model.fresh_process import FreshProcess
def work():
    global add
    add = FreshProcess(counting.make, 100)
    return add(range(4)), add([10])
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.apply(work))
"""
    )
    # The output ends only when every process that shares it has ended.
    done = subprocess.run([sys.executable, "use.py"], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("106 116\n", "")


def test_its_failure_is_an_error_and_no_hang(capfd):
    add = FreshProcess(partial, sum)
    assert add([1, 2]) == 3
    for _ in range(2):
        with pytest.raises(SenseTaggerError, match="stopped.*n_process=1"):
            add([1, "two"])
    assert "TypeError" in capfd.readouterr().err
