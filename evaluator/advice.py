"""Messages that advise an option. The option is a field, so that each reader gets it in their own terms.

Python sees a keyword, the terminal and exported files a flag, and the dashboard a control.
"""

import os
import shlex
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

_FLAGS = {"preds": "--pred"}  # Every other flag is its keyword with dashes.


class Use(NamedTuple):
    """An option by its keyword, with the value to give it if the advice has one."""

    option: str
    value: bool | int | str | None = None


def as_keyword(use: Use) -> str:
    return f"`{use.option}`" if use.value is None else f"{use.option}={use.value!r}"


def as_arguments(use: Use) -> list[str]:
    flag = _FLAGS.get(use.option, f"--{use.option.replace('_', '-')}")
    if use.value is False:
        return [flag.replace("--", "--no-")]
    return [flag] if use.value is None or use.value is True else [flag, str(use.value)]


def as_command(arguments: Iterable[str]) -> str:
    """Return the arguments as this system's shell takes them."""
    if os.name != "nt":
        return shlex.join(arguments)
    return " ".join(argument if argument == shlex.quote(argument) else f'"{argument}"' for argument in arguments)


def as_flag(use: Use) -> str:
    return as_command(as_arguments(use))


class Message(str):
    """Text and options in a row. As a string it has Python's keywords; `str` and f-strings keep only that."""

    parts: tuple[str | Use, ...]

    def __new__(cls, *pieces: str | Use) -> Self:
        parts = tuple(part for piece in pieces for part in parts_of(piece))
        message = super().__new__(cls, "".join(as_keyword(part) if isinstance(part, Use) else part for part in parts))
        message.parts = parts
        return message


def parts_of(text: str | Use) -> tuple[str | Use, ...]:
    return text.parts if isinstance(text, Message) else (text,)


def joined(separator: str, pieces: Iterable[str | Use]) -> Message:
    return Message(*[part for piece in pieces for part in (separator, piece)][1:])


def worded(text: str, word: Callable[[Use], str] = as_flag) -> str:
    """Return plain text, with each option as `word` puts it."""
    return "".join(word(part) if isinstance(part, Use) else part for part in parts_of(text))


def options_in(text: str) -> set[str]:
    return {part.option for part in parts_of(text) if isinstance(part, Use)}


def edited(text: str, edit: Callable[[str], str]) -> Message:
    """Return the message with `edit` applied to its text and to the values of its options."""

    def edit_part(part: str | Use) -> str | Use:
        if not isinstance(part, Use):
            return edit(part)
        return part._replace(value=edit(part.value)) if isinstance(part.value, str) else part

    return Message(*map(edit_part, parts_of(text)))
