"""Installs sense-tagger in an environment of its own, and runs one task there.

    run      send a first round of lines to Doccano
    shell    open a shell that knows the command `sense-tagger`
    test     run the tests; further arguments go to pytest
    lint     check the code

It needs only the standard library, and starts on Python 3.8, so that it can look for a better one.
"""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import platform
import re
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHONS = ("3.13", "3.12", "3.11")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
WINDOWS = os.name == "nt"
_DESCRIBE = (
    "import platform, sysconfig; print(sysconfig.get_python_version(), sysconfig.get_platform(), "
    "platform.machine(), platform.mac_ver()[0])"
)


def environment_folder() -> Path:
    """On Windows it is kept apart, where its paths stay short and OneDrive does not copy it."""
    if not WINDOWS:
        return ROOT / ".venv"
    return Path.home() / ".sense-tagger" / hashlib.sha256(bytes(ROOT)).hexdigest()[:8]


def python_of(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if WINDOWS else "bin/python")


def output_of(*command: str | Path) -> str | None:
    """None if the program is missing or fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError:
        return None
    return None if done.returncode else done.stdout.strip()


def objection(version: str, build: str, machine: str = "", macos: str = "") -> str | None:
    """Why torch or Doccano cannot be had for this Python, and what to do."""
    if macos and machine != "arm64":
        return (
            "torch has no build for Intel Macs, so use another computer; on Apple silicon, use a "
            "Python that is not built for Intel."
        )
    if macos and int(macos.split(".")[0]) < 14:
        return f"torch needs macOS 14 or later, and this is {macos}; update macOS."
    if build.startswith("win") and build != "win-amd64":
        return (
            f"torch has no build for this Python ({build}); install Python {PYTHONS[0]} with the "
            "'Windows installer (64-bit)' from python.org, also on an Arm computer."
        )
    if version not in PYTHONS:
        return (
            f"sense-tagger needs Python {PYTHONS[-1]} to {PYTHONS[0]}, and this is {version}; "
            f"install Python {PYTHONS[0]} beside it, from python.org, then run this again."
        )
    return None


def objection_to(*python: str | Path) -> str | None:
    described = output_of(*python, "-c", _DESCRIBE)
    return objection(*described.split()) if described else f"{python[0]} does not start."


def suitable_python() -> list[str]:
    """The one that runs this file if it will do, or else another that is installed."""
    others = [["py", f"-{each}"] if WINDOWS else [f"python{each}"] for each in PYTHONS]
    for python in [[sys.executable], *others]:
        if not objection_to(*python):
            return python
    sys.exit(objection_to(sys.executable))


def check_windows_runtime() -> None:
    try:
        ctypes.CDLL("msvcp140.dll")
    except OSError:
        sys.exit(
            "torch needs Microsoft's Visual C++ runtime; install it with "
            "`winget install Microsoft.VCRedist.2015+.x64`, then run this again."
        )


def install(venv: Path, *arguments: str, quiet: bool = False) -> bool:
    python, installer = python_of(venv), ROOT / "sense_tagger" / "installer.py"
    command = [str(python), "-P", str(installer), "--python", str(python), *arguments]
    return not subprocess.run(command, cwd=ROOT, capture_output=quiet).returncode


def take_cpu_torch(venv: Path) -> None:
    """PyPI's torch for Linux brings CUDA's libraries, which only an NVIDIA GPU can use."""
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8")
    (version,) = re.findall(r"^torch==(.*)", pins, re.M)
    ask = "from importlib.metadata import version; print(version('torch').split('+')[0])"
    if output_of(python_of(venv), "-c", ask) == version or output_of("nvidia-smi", "-L"):
        return
    print("There is no NVIDIA GPU here, so we take torch's smaller build for CPUs.", flush=True)
    wanted = ("--no-deps", f"torch=={version}+cpu")
    # The user's own mirror is asked first.
    if not (install(venv, *wanted, quiet=True) or install(venv, *wanted, "--index", CPU_INDEX)):
        print("That build cannot be reached, so we take the usual one, of 3 GB.", flush=True)


def set_up(venv: Path, developing: bool) -> None:
    """Does nothing if all is there. Whatever stopped it last time, it goes on or starts anew."""
    stamp = venv / "installed.json"
    try:
        had = json.loads(stamp.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        had = {}
    lists = b"".join((ROOT / name).read_bytes() for name in ("setup.cfg", "constraints.txt"))
    place = str(venv.resolve())
    wanted = {"place": place, "source": str(ROOT), "lists": hashlib.sha256(lists).hexdigest()}
    wanted["package"] = ".[dev]" if developing else had.get("package", ".")
    python = python_of(venv)
    # An environment's scripts name its place, so it does not survive a move.
    is_usable = had.get("place", place) == place and not objection_to(python)
    if is_usable and had == wanted:
        return
    if WINDOWS:
        check_windows_runtime()
    if not is_usable or not output_of(python, "-m", "pip", "--version"):
        maker = suitable_python()
        print(f"Making a new environment in {venv}", flush=True)
        clear = [] if is_usable else ["--clear"]
        if subprocess.call([*maker, "-m", "venv", *clear, str(venv)]):
            sys.exit("Python could not make an environment; mend the above, then run this again.")
    has_uv = not subprocess.call([str(python), "-m", "pip", "install", "--quiet", "uv"])
    if has_uv and platform.system() == "Linux":
        take_cpu_torch(venv)
    # A Python that may not keep what it compiles would compile torch anew for every command.
    compiled = ["--compile-bytecode"] if sys.dont_write_bytecode else []
    if not (has_uv and install(venv, *compiled, "-c", "constraints.txt", "-e", wanted["package"])):
        sys.exit("The install failed; check your network and free disk space, then run this again.")
    stamp.write_text(json.dumps(wanted), encoding="utf-8")


def run_in(venv: Path, command: list[str]) -> None:
    """As if the environment were activated, which stock PowerShell does not allow."""
    scripts = str(python_of(venv).parent)
    path = os.pathsep.join([scripts, os.environ.get("PATH", os.defpath)])
    environment = {**os.environ, "PATH": path, "VIRTUAL_ENV": str(venv)}
    # Ctrl-C reaches the program too, and it decides when to end.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    if status := subprocess.call(command, cwd=ROOT, env=environment):
        sys.exit(status)


def main(task: str = "", *arguments: str) -> None:
    shell = os.environ.get("COMSPEC", "cmd") if WINDOWS else os.environ.get("SHELL", "sh")
    venv = environment_folder()
    python, ruff, mypy, layers = (
        str(python_of(venv).with_name(name)) for name in ("python", "ruff", "mypy", "lint-imports")
    )
    tasks = {
        "run": [[python, "-m", "sense_tagger", "pre-annotate", "PHILO"]],
        "shell": [[shell]],
        "test": [[python, "-m", "pytest"]],
        "lint": [[ruff, "check", "."], [ruff, "format", "--check", "."], [mypy], [layers]],
    }
    if task not in tasks:
        sys.exit(__doc__.rpartition("\n\n")[0])
    set_up(venv, developing=task in ("test", "lint"))
    if task == "shell":
        print("This shell knows `sense-tagger`. `exit` leaves it.", flush=True)
    for command in tasks[task]:
        run_in(venv, [*command, *arguments])
    if task == "run":
        way_in = "py make.py shell" if WINDOWS else "source .venv/bin/activate"
        print(f"Before any `sense-tagger` command, run: {way_in}", file=sys.stderr)


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
