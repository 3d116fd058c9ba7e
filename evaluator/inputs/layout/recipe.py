"""A recipe: all that is needed to find and score a run's files, now or again later."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.files.listing import Listing, existing_start, list_source
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.files.walking import Folder
from evaluator.inputs.formats.readers import FORMAT_NAMES
from evaluator.inputs.layout import stated
from evaluator.inputs.layout.annotated import annotated_layout
from evaluator.inputs.layout.annotation_sets import AnnotationReader
from evaluator.inputs.layout.corrections import Correction, apply_corrections
from evaluator.inputs.layout.detected import detect_layout
from evaluator.inputs.layout.file_sets import Choice, FileSet, Layout
from evaluator.inputs.layout.normal_images import with_normal_images
from evaluator.inputs.layout.pairing import Plan, pair_files
from evaluator.inputs.layout.patterns import Pattern, is_pattern
from evaluator.inputs.layout.regions import with_regions
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.layout.stacking import stacked
from evaluator.inputs.layout.toolkit import read_configs
from evaluator.inputs.names import archive_stem
from evaluator.inputs.text import printable
from evaluator.options import Settings


@dataclass(frozen=True)
class Recipe:
    sources: tuple[Source, ...] = ()
    dataset_json: str = ""
    method_jsons: tuple[str, ...] = ()
    corrections: tuple[Correction, ...] = ()
    settings: Settings = field(default_factory=Settings)
    metrics: tuple[str, ...] = ()  # the extra ones
    encoding: str | None = None  # of names and text files that do not state theirs; None: detect it
    joins_clips: bool = False  # Folders of numbered frames are the groups of one dataset.
    base: str = ""  # the folder of a run whose stored methods the new one has as well
    refreshes: bool = False  # The sources are the base's own, which may have changed or gone.
    region: str = ""  # a path or a pattern: where pixels count
    replaces: bool = False  # A method takes the place of the base's of its name, even if that name was guessed.
    possible_tasks: tuple[str, ...] = ()  # If the options allow several, the files choose among these.
    may_ask: bool = False  # Nobody has looked at its files yet, so a doubt is a question.
    class_file: str = ""  # from which the settings' table of classes was read

    @property
    def paths(self) -> list[str]:
        return [*(source.path for source in self.sources), *filter(None, [self.dataset_json]), *self.method_jsons]

    @property
    def takes_normal_images(self) -> bool:
        """Return True if images in a folder such as good may go without masks."""
        return "anomaly" in (self.possible_tasks or [self.settings.task])

    @property
    def default_name(self) -> str:
        paths = [existing_start(path)[0] if is_pattern(path) else path for path in map(Path, self.paths)]
        if all(map(is_pattern, self.paths)) and paths and (common := Path(os.path.commonpath(paths))).name:
            paths = [common]
        names = list(dict.fromkeys(archive_stem(printable(path.name)) for path in paths))
        return " + ".join(names[:3]) + (" + …" if len(names) > 3 else "")


def _shown_names(sources: Sequence[Source], is_alone: bool) -> list[str]:
    """The end of each source's path, as much as tells it from the others; nothing for a single source."""
    paths = [Path(printable(source.path)).parts[1:] for source in sources]

    def shown(path: tuple[str, ...]) -> str:
        others = [other for other in paths if other != path]
        depths = (depth for depth in range(1, len(path)) if all(other[-depth:] != path[-depth:] for other in others))
        return "/".join(path[-next(depths, len(path)) :])

    return ["" if is_alone else shown(path) for path in paths]


def _list(sources: Sequence[Source], is_alone: bool, roots: Roots, encoding: str | None) -> list[Listing]:
    listings = [
        list_source(Path(source.path), roots, role=source.role, given_name=source.name, shown=shown, encoding=encoding)
        for source, shown in zip(sources, _shown_names(sources, is_alone), strict=True)
    ]
    for listing in listings:
        if not (listing.folders or listing.problems or listing.annotations):
            raise InputError(f"{listing.name} holds no images ({FORMAT_NAMES}).")
    return listings


def _without_overlaps(listings: Sequence[Listing], stated_files: Collection[object]) -> list[Listing]:
    """A folder belongs to the innermost source that has it, and a file that a pattern gave to that pattern."""

    def own_folders(listing: Listing) -> dict[Folder, list[tuple[str, FileRef]]]:
        inner = [Path(other.location) for other in listings if Path(listing.location) in Path(other.location).parents]
        folders = {
            folder: [named for named in files if listing.role or named[1].identity not in stated_files]
            for folder, files in listing.folders.items()
            if not any(Path(files[0][1].folder).is_relative_to(path) for path in inner)
        }
        return {folder: files for folder, files in folders.items() if files}

    return [replace(listing, folders=own_folders(listing)) for listing in listings]


def _layout_of_sources(recipe: Recipe, roots: Roots, known_masks: Sequence[FileSet]) -> Layout:
    sources = [
        Source(str(roots.check(source.path)), source.role, source.method, source.dataset)
        for source in dict.fromkeys(recipe.sources)
    ]
    patterns = {source: Pattern(Path(source.path), roots) for source in sources if is_pattern(Path(source.path))}
    for source, pattern in patterns.items():
        if source.role is None:
            raise InputError(
                f"{pattern.text} is a pattern. Say what it is of: give it with ",
                Use("gt"),
                ", ",
                Use("preds"),
                " or ",
                Use("images"),
                ".",
            )
    without_patterns = [source for source in sources if source not in patterns]
    listings = _list(without_patterns, len(sources) == 1 and not known_masks, roots, recipe.encoding)
    of_annotations = {source: patterns.pop(source) for source in list(patterns) if patterns[source].is_of_annotations}
    if not (of_annotations or any(listing.annotations for listing in listings)):
        return _layout_of_pictures(recipe, patterns, listings, known_masks)

    def of_pictures(some: Sequence[Listing], masks: Sequence[FileSet]) -> Layout:
        if not (some or patterns):
            return Layout(tuple(masks))
        return _layout_of_pictures(recipe, patterns, [replace(listing, problems=[]) for listing in some], masks)

    reader = AnnotationReader(listings, roots)
    found = [one for listing in listings for one in reader.in_listing(listing)]
    found += [
        one for source, pattern in of_annotations.items() for one in reader.of_pattern(source, pattern, recipe.encoding)
    ]
    layout = annotated_layout(found, listings, sources, known_masks, of_pictures, recipe.settings, roots)
    of_listings = (problem for listing in listings for problem in listing.problems)
    return replace(layout, problems=(*of_listings, *reader.problems, *layout.problems))


def _layout_of_pictures(
    recipe: Recipe, patterns: Mapping[Source, Pattern], listings: Sequence[Listing], known_masks: Sequence[FileSet]
) -> Layout:
    if not listings and (known_masks or any(source.role == "mask" for source in patterns)):
        return stated.stated_layout(patterns, recipe.encoding, known_masks)

    # Detection sees what the patterns gave as listings of their own, and proposes patterns only for the rest.
    of_masks = {source: pattern for source, pattern in patterns.items() if source.role == "mask"}
    masks = stated.stated_layout(of_masks, recipe.encoding, known_masks).sets
    given = list(map(stated.listing_of_masks, masks))
    for source, pattern in patterns.items():
        if source.role and source not in of_masks:
            given += stated.stated_listings([*listings, *given], pattern, source.role, source.name, recipe.encoding)
    stated_files = {file.identity for listing in given for files in listing.folders.values() for _, file in files}

    def match(proposed: Mapping[Source, Pattern]) -> Layout:
        return stated.stated_layout({**patterns, **proposed}, recipe.encoding, known_masks)

    to_detect = [*_without_overlaps(listings, stated_files), *given]
    layout = detect_layout(to_detect, match, recipe.joins_clips, takes_normal_images=recipe.takes_normal_images)
    if not layout.question:
        return layout
    choices = tuple(Choice(line, (*proposed, *patterns)) for line, proposed in layout.question.choices)
    return replace(layout, question=layout.question._replace(choices=choices))


def find_layout(recipe: Recipe, roots: Roots = ANYWHERE, known_masks: Sequence[FileSet] = ()) -> Layout:
    """The layout before the recipe's corrections. With `known_masks`, no others are looked for."""
    if not recipe.paths:
        raise InputError("Give a folder or an archive of results, or ", Use("gt"), " and ", Use("preds"), ".")
    if bool(recipe.dataset_json) != bool(recipe.method_jsons):
        raise InputError("PySODEvalToolkit's configs come as a pair: one of datasets and one or more of methods.")
    if not recipe.dataset_json:
        return _layout_of_sources(recipe, roots, known_masks)
    if recipe.sources:
        raise InputError("Give either PySODEvalToolkit's configs or folders and archives, not both.")
    method_jsons = list(map(roots.check, recipe.method_jsons))
    return read_configs(roots.check(recipe.dataset_json), method_jsons, roots, recipe.encoding)


def plan_of(recipe: Recipe, corrected: Layout, roots: Roots = ANYWHERE) -> Plan:
    if recipe.takes_normal_images:
        corrected = with_normal_images(corrected)
    plan = with_regions(pair_files(corrected), recipe.region, roots, recipe.encoding)
    return stacked(plan) if recipe.settings.stack else plan


def make_plan(recipe: Recipe, roots: Roots = ANYWHERE) -> Plan:
    return plan_of(recipe, apply_corrections(find_layout(recipe, roots), recipe.corrections), roots)
