"""Importing Maskboard's `evaluator` package where a program's own module has taken that name.

The package is then loaded under another name, and the import statements inside it are redirected
there. The program's own `import evaluator` is left alone, whether it comes before or after.
"""

import builtins
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

_PACKAGE = Path(__file__).resolve().parents[1] / "evaluator"
_OTHER_NAME = "maskboard.evaluator"
_PUBLIC_MODULES = ("maskboard.fmeasurev2", "maskboard.sod_metrics", "maskboard.utils")


def _redirected_import(name: str, *arguments: Any, **keywords: Any) -> ModuleType:
    if name.partition(".")[0] == "evaluator":
        name = f"maskboard.{name}"
    return builtins.__import__(name, *arguments, **keywords)


class _RedirectingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        # An import statement calls the `__import__` of its own module's builtins.
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _redirected_import}
        super().exec_module(module)


class _Alias(Loader):
    """Makes `maskboard.utils` the very module that `evaluator.utils` is."""

    def exec_module(self, module: ModuleType) -> None:
        package, _, name = module.__name__.partition(".")
        sys.modules[module.__name__] = getattr(sys.modules[package], name)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in _PUBLIC_MODULES:
            return ModuleSpec(name, _Alias())
        if name != _OTHER_NAME and not name.startswith(f"{_OTHER_NAME}."):
            return None
        spec = PathFinder.find_spec(name, [str(_PACKAGE.parent)] if name == _OTHER_NAME else path)
        if spec and spec.origin:
            spec.loader = _RedirectingLoader(name, spec.origin)
        return spec


def _name_is_ours() -> bool:
    if "evaluator" in sys.modules:
        file = getattr(sys.modules["evaluator"], "__file__", None)
    else:
        spec = find_spec("evaluator")
        file = spec.origin if spec else None
    return file is not None and Path(file).resolve().parent == _PACKAGE


def import_evaluator() -> ModuleType:
    # The finder is needed either way, to load pickles from a process in which the name was taken.
    sys.meta_path.insert(0, _Finder())
    return import_module("evaluator" if _name_is_ours() else _OTHER_NAME)
