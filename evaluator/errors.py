"""Errors whose message is written for the user and is shown without a traceback."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evaluator.advice import Message, Use, joined

MOST_READINGS = 3


class MaskboardError(Exception):
    """Something the user can put right; the message names the cause."""

    def __init__(self, *parts: str | Use) -> None:
        self.message = Message(*parts)
        super().__init__(str(self.message))


class InputError(MaskboardError, ValueError):
    """A file, folder or option that cannot be used."""


class IncompleteInput(InputError):
    """There are masks without predictions, or predictions without masks. Nothing is wrong with them."""


class Reading(NamedTuple):
    """One way to understand the input: the options that state it, and how it differs from the others."""

    options: tuple[Use, ...]
    line: str

    @property
    def keywords(self) -> dict[str, Any]:
        """An option that is given several times has a list."""
        values: dict[str, list[Any]] = {}
        for option, value in self.options:
            values.setdefault(option, []).append(value)
        return {option: own if len(own) > 1 else own[0] for option, own in values.items()}


class AmbiguousInput(InputError):
    """The input can be read in several ways that give different tables, so nothing was scored."""

    def __init__(self, question: str, readings: Sequence[Reading]) -> None:
        self.question = question
        self.readings = tuple(readings)[:MOST_READINGS]  # the likeliest first
        lines = (Message("  ", joined(" ", reading.options), f": {reading.line}") for reading in self.readings)
        super().__init__(joined("\n", [question, *lines]))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question, self.readings)

    @property
    def choices(self) -> list[dict[str, Any]]:
        """For each reading, the keywords to add to the call of `evaluate`."""
        return [reading.keywords for reading in self.readings]


class StorageError(MaskboardError):
    """The workspace or a stored run cannot be read or written."""


class Cancelled(MaskboardError):
    """Scoring was stopped on request."""
