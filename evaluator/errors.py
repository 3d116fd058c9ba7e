"""Errors whose message is written for the user and is shown without a traceback."""


class MaskboardError(Exception):
    """Something the user can put right; the message names the cause."""


class InputError(MaskboardError, ValueError):
    """A file, folder or option that cannot be used."""


class StorageError(MaskboardError):
    """The workspace or a stored run cannot be read or written."""


class Cancelled(MaskboardError):
    """Scoring was stopped on request."""
