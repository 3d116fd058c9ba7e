"""Path patterns such as results/{method}/{dataset}/{image}.png: their grammar, and the files that they match."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evaluator.errors import InputError
from evaluator.inputs.files.listing import Listing, existing_start, list_source
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.names import archive_stem, is_image, natural_key, some_of, split_extension
from evaluator.inputs.problems import Problem
from evaluator.inputs.text import printable

FIELDS = ("dataset", "method", "group", "image", "seed", "step")
OF_TRAINING = ("seed", "step")
_FIELD = re.compile(r"(dataset|method|group)([1-9]?)|image|seed|step")
_WILDCARD = re.compile(r"((?<!\[)\{\w*\}|(?<!\[)\*+|\*+(?!\]))")
_ESCAPED = re.compile(r"\[([*{])\]")
_OF_A_SET = re.compile(r"(?<!\[)\{(dataset|method|seed|step)([1-9]?)\}", re.IGNORECASE)
_SKIP = "**"
_MOST_WILDCARDS = 4  # in one name; the ways to read a name grow with this power of its length

Fields = Mapping[str, str]
Trail = tuple[str, ...]


class _Token(NamedTuple):
    text: str | None = None  # if it is literal
    field: str | None = None  # with neither, it is *


Part = tuple[_Token, ...]


class _State(NamedTuple):
    """How far a path has got through a pattern."""

    parts_done: int
    fields: Fields


def is_pattern(path: str | Path) -> bool:
    """A path that exists is a path, braces or not."""
    return any(map(_WILDCARD.search, existing_start(Path(path))[1]))


def escaped(text: str) -> str:
    """Return text that a pattern takes literally. As in glob, [*] is a star and [{] a brace."""
    return re.sub(r"\*|\{(?=\w*\})", r"[\g<0>]", text)


def _parse_name(name: str) -> Part:
    pieces = _WILDCARD.split(unicodedata.normalize("NFC", name))
    wildcards = pieces[1::2]
    if len(wildcards) > _MOST_WILDCARDS:
        raise InputError(f"{name} has more than {_MOST_WILDCARDS} fields and stars.")
    if "" in pieces[2:-1:2]:
        raise InputError(f"In {name}, two fields or stars need some text between them.")
    tokens = []
    for piece in filter(None, pieces):
        if piece not in wildcards:
            tokens.append(_Token(text=_ESCAPED.sub(r"\1", piece).lower()))
        elif piece.startswith("*"):
            tokens.append(_Token())
        elif _FIELD.fullmatch(field := piece[1:-1].lower()):
            tokens.append(_Token(field=field))
        else:
            raise InputError(f"{piece} is no field. The fields are {', '.join(f'{{{name}}}' for name in FIELDS)}.")
    return tuple(tokens)


def _readings(tokens: Part, name: str, fields: Fields) -> Iterator[Fields]:
    """Every way in which a name fits, the likeliest first.

    {image} takes as much as it can, and so does what precedes a seed or a step. Others take as little.
    """
    if not tokens:
        if not name:
            yield fields
        return
    token, rest = tokens[0], tokens[1:]
    known = fields[token.field].lower() if token.field and token.field in fields else token.text
    if known is not None:
        if name[: len(known)].lower() == known:
            yield from _readings(rest, name[len(known) :], fields)
        return
    following = rest[0].text if rest else None
    ends = [len(name)] if following is None else _positions(name, following)
    precedes_a_number = token.field not in OF_TRAINING and any(later.field in OF_TRAINING for later in rest)
    for end in reversed(ends) if token.field == "image" or precedes_a_number else ends:
        if token.field is None:
            yield from _readings(rest, name[end:], fields)
        elif end:
            yield from _readings(rest, name[end:], {**fields, token.field: name[:end]})


@cache
def _finder(text: str) -> re.Pattern[str]:
    return re.compile(f"(?={re.escape(text)})", re.IGNORECASE)


def _positions(name: str, text: str) -> list[int]:
    return [hit.start() for hit in _finder(text).finditer(name)]


def _joined(fields: Fields) -> Fields:
    """{dataset1} and {dataset2} become one dataset."""
    joined: dict[str, str] = {}
    for field, text in sorted(fields.items()):
        name = field.rstrip("123456789")
        joined[name] = f"{joined[name]}/{text}" if name in joined else text
    return joined


class Matched(NamedTuple):
    files: list[tuple[Fields, FileRef]]  # The fields always have an image.
    problems: list[Problem]


class Pattern:
    """With a `listing`, it matches those files and reads no folder."""

    def __init__(self, path: Path, roots: Roots = ANYWHERE, listing: Listing | None = None) -> None:
        self.path = path
        self._listing = listing
        self._roots = roots
        self.start, rest = existing_start(path)
        self.text = "/".join([printable(self.start.name), *rest])
        self._typed = rest
        self._trails: dict[str, Trail | None] = {}
        names = list(rest)
        self.is_of_annotations = names[-1].lower().endswith((".json", ".txt"))
        self._has_extension = is_image(names[-1]) or names[-1].endswith(".*") or self.is_of_annotations
        names_files = "{image}" in "".join(names).lower() or self._has_extension
        # A last name such as * or im* may be that of files or of their folders.
        self._may_end_early = not names_files and "*" in names[-1] and names[-1] != _SKIP and "{" not in names[-1]
        if not names_files:
            names.append("{image}")
        self._names = names
        self._parts = [None if name == _SKIP else _parse_name(name) for name in names]
        self._states: dict[Trail, list[_State]] = {(): self._with_skips([_State(0, {})])}
        self._refused: list[Trail] = []
        self.fields = {token.field.rstrip("123456789") for part in self._parts for token in part or () if token.field}
        if self._parts[-1] is None:
            raise InputError("A pattern cannot end in ** after {image}.")

    @classmethod
    def of(cls, source: Source, listing: Listing | None = None) -> "Pattern":
        return cls(Path(source.path), listing=listing)

    def narrowed(self, fields: Fields) -> str:
        """Return the pattern with one dataset, method, seed and step spelled out."""

        def spelled(match: re.Match[str]) -> str:
            field, number = match[1].lower(), match[2]
            return escaped(fields[field].split("/")[int(number) - 1] if number else fields[field])

        start = escaped(printable(self.start.as_posix())).rstrip("/")
        return "/".join([start, *(_OF_A_SET.sub(spelled, name) for name in self._typed)])

    @property
    def folder_names(self) -> list[str]:
        """The names of the folders that it spells out."""
        names = [*map(printable, self.start.parts[1:]), *self._names[:-1]]
        return [archive_stem(name) for name in names if not _WILDCARD.search(name)]

    @property
    def skips_folders(self) -> bool:
        return any("*" in name for name in self._names[:-1])

    def _with_skips(self, states: list[_State]) -> list[_State]:
        """** may stand for no folder at all."""
        for done, fields in states:
            if self._parts[done] is None and done + 1 < len(self._parts) and _State(done + 1, fields) not in states:
                states.append(_State(done + 1, fields))
        return states

    def _states_at(self, trail: Trail) -> list[_State]:
        if trail not in self._states:
            name = unicodedata.normalize("NFC", trail[-1])
            states: list[_State] = []
            for done, fields in self._states_at(trail[:-1]):
                part = self._parts[done]
                if part is None:
                    states.append(_State(done, fields))
                elif done + 1 < len(self._parts):
                    states += [_State(done + 1, reading) for reading in _readings(part, name, fields)]
            self._states[trail] = self._with_skips([s for index, s in enumerate(states) if s not in states[:index]])
        return self._states[trail]

    def _may_enter(self, trail: Trail) -> bool:
        if not self._states_at(trail):
            self._refused.append(trail)
        return bool(self._states_at(trail))

    def _file_readings(self, trail: Trail, name: str) -> Iterator[Fields]:
        """Without an extension in the pattern, any will do."""
        last = self._parts[-1]
        assert last is not None
        name = unicodedata.normalize("NFC", name)
        stem, extension = split_extension(name)
        if self._names[-1].endswith(".*"):  # All of .nii.gz is the extension.
            name = f"{stem}.{extension.replace('.', '')}"
        for done, fields in self._states_at(trail):
            if done == len(self._parts) - 1:
                for reading in _readings(last, name if self._has_extension else stem, fields):
                    yield {"image": stem, **_joined(reading)}
            elif done == len(self._parts) - 2 and self._may_end_early:
                for reading in _readings(self._parts[done] or (), stem, fields):
                    yield {"image": stem, **_joined(reading)}

    def _trail_of(self, folder: str) -> Trail | None:
        """Return the names of a folder below the pattern's start; None if it lies elsewhere."""
        if folder not in self._trails:
            start = printable(self.start.as_posix()).rstrip("/")
            is_below = f"{folder}/".startswith(f"{start}/")
            self._trails[folder] = tuple(folder.removeprefix(start).split("/")[1:]) if is_below else None
        return self._trails[folder]

    def readings_of(self, file: FileRef) -> Iterator[Fields]:
        trail = self._trail_of(file.folder)
        return iter(()) if trail is None else self._file_readings(trail, file.shown.rpartition("/")[2])

    def _may_match(self, folder: str) -> bool:
        trail = self._trail_of(folder)
        return trail is not None and bool(self._states_at(trail))

    def _nothing_matches(self, listing: Listing) -> InputError:
        paths = list(self._refused)
        named = (named for files in listing.folders.values() for named in files)
        paths += [(*(self._trail_of(file.folder) or ()), name) for name, file in named]
        names_at: dict[Trail, set[str]] = {trail: set() for trail, states in self._states.items() if states}
        for path in paths:
            depth = max(depth for depth in range(len(path)) if self._states_at(path[:depth]))
            names_at.setdefault(path[:depth], set()).add(path[depth])

        def progress(trail: Trail) -> int:
            return max(state.parts_done for state in self._states_at(trail))

        farthest = max(names_at, key=lambda trail: (progress(trail), bool(names_at[trail])))
        where = "/".join([printable(self.start.name), *farthest])
        names = some_of(sorted(names_at[farthest], key=natural_key), 6) or "no images"
        wanted = self._names[progress(farthest)]
        message = f"No file matches {self.text}. In {where}/, nothing fits {wanted}; it has {names}."
        return InputError("\n".join([message, *(problem.text for problem in listing.problems[:3])]))

    def match(self, is_known: Callable[[Fields], bool] | None = None, encoding: str | None = None) -> Matched:
        """Where a name can be read in several ways, as 1_MR_v2 by {image}_{method}, a known image decides."""
        shown = printable(self.start.name)
        listing = self._listing or list_source(
            self.start, self._roots, shown=shown, encoding=encoding, may_enter=self._may_enter
        )
        folders = (own for own in listing.folders.values() if any(self._may_match(own[at][1].folder) for at in (0, -1)))
        annotations = (file for own in listing.annotations.values() for file in own)
        files = []
        for file in annotations if self.is_of_annotations else (file for own in folders for _, file in own):
            readings = self.readings_of(file)
            if (first := next(readings, None)) is not None:
                is_open = is_known is not None and not is_known(first)
                files.append((next(filter(is_known, readings), first) if is_open else first, file))
        if not files:
            raise self._nothing_matches(listing)
        return Matched(files, [problem for problem in listing.problems if problem.kind != "left_out"])
