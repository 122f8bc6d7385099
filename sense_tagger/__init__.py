"""Tag word senses, check them in Doccano, and report shares with honest intervals."""

import sys
from types import ModuleType

import lazy_loader

# The names are in __init__.pyi. Each loads on first use, so a command pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


class _Package(ModuleType):
    """`report` and `similarity` name public functions, and also the folders with their code."""

    def __setattr__(self, name: str, value: object) -> None:
        # Importing a folder would otherwise put it in the function's place.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
