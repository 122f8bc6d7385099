"""The one error that users are meant to read, and the checks that several parts make."""

import importlib
from types import ModuleType


class SenseTaggerError(ValueError):
    """A fault that the user can mend. The message is one sentence: cause, then remedy."""


def check_format(found: int, supported: int, what: object) -> None:
    """Refuse stored data from a newer release before anything is read from or written to it."""
    if found > supported:
        raise SenseTaggerError(
            f"{what} has format {found}, and this release reads up to format {supported}; "
            "upgrade sense-tagger to open it."
        )


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise SenseTaggerError(
            f"{purpose} needs the '{extra}' extra; in sense-tagger's source folder, run: "
            f'pip install ".[{extra}]"'
        ) from None
