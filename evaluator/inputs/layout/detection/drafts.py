"""Gathering what detection decided into file sets."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evaluator.inputs.files.listing import Listing, Role
from evaluator.inputs.layout.detection.affixes import Match
from evaluator.inputs.layout.detection.claims import Home, Masks
from evaluator.inputs.layout.detection.matching import Variant
from evaluator.inputs.layout.detection.series import Series, shared_start
from evaluator.inputs.layout.file_sets import FileSet, NamedFile
from evaluator.inputs.problems import Problem, ProblemKind


class Heading(NamedTuple):
    """What the files of one set have in common."""

    source: Listing
    role: Role
    dataset: str
    method: str  # for files that are left out, a label


@dataclass
class _Draft:
    folders: set[tuple[str, ...]] = field(default_factory=set)
    patterns: set[str] = field(default_factory=set)
    files: list[NamedFile] = field(default_factory=list)
    extras: list[NamedFile] = field(default_factory=list)
    strays: list[NamedFile] = field(default_factory=list)
    why_left_out: tuple[ProblemKind, str] | None = None

    @property
    def parts(self) -> list[str]:
        """A pattern for its files, from the source's name on."""
        first = min(self.folders)
        deeper = ["**"] if len(self.folders) > 1 else []
        return [*first[: max(shared_start(self.folders), 1)], *deeper, min(self.patterns)]


class Drafts:
    def __init__(self, homes: Mapping[Masks, Home]) -> None:
        self._homes = homes
        self._drafts: dict[Heading, _Draft] = {}

    def _draft(self, heading: Heading, series: Series, pattern: str, why: str | None = None) -> _Draft:
        draft = self._drafts.setdefault(heading, _Draft(why_left_out=("left_out", why) if why else None))
        draft.folders.add(series.folder)
        draft.patterns.add(pattern)
        return draft

    def _named(self, matches: Iterable[Match]) -> list[NamedFile]:
        return [NamedFile(self._homes[match.masks].group + match.image, match.file.ref) for match in matches]

    def heading_of(self, masks: Masks) -> Heading:
        return Heading(masks.series.source, "mask", self._homes[masks].dataset, "")

    def add_masks(self, masks: Masks, why_left_out: str | None = None) -> None:
        series = masks.series
        heading = self.heading_of(masks)
        if why_left_out:
            heading = heading._replace(role="ignored", method=series.folder[-1])
        pattern = f"*.{series.files[0].extension}" if series.has_twin and not series.tag else series.spelled_tag
        group = self._homes[masks].group
        files = [NamedFile(group + series.bare(file.stem), file.ref) for file in series.files]
        self._draft(heading, series, pattern, why_left_out).files += files

    def add_variant(self, variant: Variant, role: Role, method: str, why_left_out: str | None) -> Heading:
        """Returns the heading of its first dataset."""
        by_masks: dict[Masks, list[Match]] = {}
        for match in variant.matches:
            by_masks.setdefault(match.masks, []).append(match)
        headings = {
            masks: Heading(variant.series.source, role, self._homes[masks].dataset, method) for masks in by_masks
        }
        pattern = "*".join(variant.spelled_affixes)
        for masks, matches in by_masks.items():
            self._draft(headings[masks], variant.series, pattern, why_left_out).files += self._named(matches)
        first = self._drafts[headings[variant.masks]]
        first.extras += self._named(match for match in variant.extras if match.masks in self._homes)
        group = self._homes[variant.masks].group
        first.strays += [NamedFile(group + variant.bare(file.stem), file.ref) for file in variant.strays]
        return headings[variant.masks]

    def add_unused(self, series: Series, label: str, kind: ProblemKind, why: str) -> None:
        """Files that belong to no dataset. Folders with one label are listed together."""
        draft = self._draft(Heading(series.source, "ignored", "", label), series, series.spelled_tag)
        draft.why_left_out = draft.why_left_out or (kind, why)
        draft.files += [NamedFile(series.bare(file.stem), file.ref) for file in series.files]

    def file_sets(self) -> dict[Heading, FileSet]:
        keys = {
            heading: f"{heading.source.location}|{'/'.join(draft.parts)}" for heading, draft in self._drafts.items()
        }
        uses = Counter(keys.values())
        sets = {}
        for heading, draft in self._drafts.items():
            source, role, dataset, method = heading
            where = source.shown if source.is_stated else source.path(*draft.parts)
            why = draft.why_left_out
            sets[heading] = FileSet(
                key=keys[heading] if uses[keys[heading]] == 1 else f"{keys[heading]}|{role}|{dataset}|{method}",
                role=role,
                dataset=dataset,
                method=method if dataset else method.rpartition("/")[2],
                where=where,
                files=tuple(draft.files),
                extras=tuple(draft.extras),
                strays=tuple(draft.strays),
                why_ignored=Problem(why[0], where, why[1]) if why else None,
                source=source.location,
            )
        return sets
