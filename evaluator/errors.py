"""Errors whose message is written for the user and is shown without a traceback."""

from evaluator.advice import Message, Use


class MaskboardError(Exception):
    """Something the user can put right; the message names the cause."""

    def __init__(self, *parts: str | Use) -> None:
        self.message = Message(*parts)
        super().__init__(str(self.message))


class InputError(MaskboardError, ValueError):
    """A file, folder or option that cannot be used."""


class StorageError(MaskboardError):
    """The workspace or a stored run cannot be read or written."""


class Cancelled(MaskboardError):
    """Scoring was stopped on request."""
