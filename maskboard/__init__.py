"""The names of `evaluator`, for programs that have a module called `evaluator` of their own."""

from typing import TYPE_CHECKING

from maskboard._importing import import_evaluator

if TYPE_CHECKING:
    from evaluator import *  # noqa: F403

_evaluator = import_evaluator()
__all__ = _evaluator.__all__


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'maskboard' has no attribute {name!r}")
    return getattr(_evaluator, name)


def __dir__() -> list[str]:
    return list(__all__)
