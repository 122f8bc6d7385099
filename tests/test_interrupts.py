import signal
import subprocess
import sys

import pytest

from sense_tagger.interrupts import interrupts_held


def test_a_bare_except_cannot_swallow_ctrl_c():
    earlier, finished = signal.signal(signal.SIGINT, signal.default_int_handler), False
    try:
        with pytest.raises(KeyboardInterrupt), interrupts_held():
            try:
                signal.raise_signal(signal.SIGINT)
                finished = True
            except BaseException:
                pass
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert finished


def test_an_error_that_ctrl_c_causes_has_no_traceback():
    program = """
import signal, sense_tagger.cli.app as cli
signal.signal(signal.SIGINT, signal.default_int_handler)
def loading(**options):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None
cli.app = loading
cli.main()
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (130, "")
