"""How many megabytes of packages the first run downloads on each system, by PyPI's own sizes.

    python recipes/download_size.py [--python 3.11]

Nothing is installed. On Linux torch is also given apart, since its build for CPUs is not on PyPI.
"""

import argparse
import os
import subprocess
import tomllib
from pathlib import Path

from uv import find_uv_bin

from sense_tagger.annotation.doccano.install import FILES
from sense_tagger.cli.output import print_table

ROOT = Path(__file__).parents[1]
SYSTEMS = {
    "Windows": "x86_64-pc-windows-msvc",
    "macOS": "aarch64-apple-darwin",
    "Linux": "x86_64-manylinux_2_28",
    "Linux on Arm": "aarch64-manylinux_2_28",
}
TORCH_AND_CUDA = ("torch", "triton", "nvidia-", "cuda-")


def sizes(system: str, python: str, *requirements: str | Path) -> dict[str, int]:
    """By package and version. Of several builds that fit, the smallest counts."""
    command = [find_uv_bin(), "pip", "compile", "-q", "--format", "pylock.toml", *requirements]
    command += ["--python-platform", system, "--python-version", python]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_SYSTEM_CERTS": "1"}
    locked = tomllib.loads(subprocess.check_output(command, env=environment, encoding="utf-8"))
    return {
        f"{each['name']} {each['version']}": min(
            file["size"] for file in each.get("wheels") or [each["sdist"]]
        )
        for each in locked["packages"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="3.11")
    python, rows = parser.parse_args().python, []
    for name, system in SYSTEMS.items():
        ours = sizes(system, python, ROOT / "setup.cfg", "-c", ROOT / "constraints.txt")
        pins = (FILES / "requirements.txt", "--override", FILES / "overrides.txt")
        doccano = sizes(system, python, *pins)
        totals = (
            sum(ours.values()),
            sum(size for package, size in ours.items() if package.startswith(TORCH_AND_CUDA)),
            sum(size for package, size in doccano.items() if package not in ours),
        )
        rows.append((name, *(f"{total / 1e6:,.0f}" for total in totals)))
    print_table(("MB", "our packages", "of them torch and CUDA", "Doccano's others"), rows)


if __name__ == "__main__":
    main()
