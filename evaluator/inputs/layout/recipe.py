"""A recipe: all that is needed to find and score a run's files, now or again later."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.files.listing import Listing, Role, existing_start, list_source
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.formats.readers import FORMAT_NAMES
from evaluator.inputs.layout import stated
from evaluator.inputs.layout.appearance import look_at
from evaluator.inputs.layout.corrections import Correction, apply_corrections
from evaluator.inputs.layout.detection import detect_layout
from evaluator.inputs.layout.file_sets import FileSet, Layout
from evaluator.inputs.layout.pairing import Plan, pair_files
from evaluator.inputs.layout.patterns import Pattern, is_pattern
from evaluator.inputs.layout.regions import with_regions
from evaluator.inputs.layout.toolkit import read_configs
from evaluator.inputs.names import archive_stem
from evaluator.inputs.submissions import Submission
from evaluator.inputs.text import printable
from evaluator.options import Settings


@dataclass(frozen=True)
class Source:
    path: str  # absolute; with a role it may be a pattern
    role: Role | None = None  # None: detect what it holds
    method: str = ""
    dataset: str = ""  # of masks

    @property
    def name(self) -> str:
        return self.method or self.dataset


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
    recognises_task: bool = False  # Nothing stated the task, so the settings' gives way to what the files show.
    asks_about_layout: bool = False  # The layout is detected, and nobody has looked at it yet.
    class_file: str = ""  # from which the settings' table of classes was read

    @property
    def paths(self) -> list[str]:
        return [*(source.path for source in self.sources), *filter(None, [self.dataset_json]), *self.method_jsons]

    @property
    def default_name(self) -> str:
        paths = [existing_start(path)[0] if is_pattern(path) else path for path in map(Path, self.paths)]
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
        if not (listing.folders or listing.problems):
            raise InputError(f"{listing.name} holds no images ({FORMAT_NAMES}).")
    return listings


def _stated(patterns: dict[Source, Pattern], encoding: str | None, known_masks: Sequence[FileSet]) -> Layout:
    """Patterns that include those of all the masks, unless these are known."""
    of_masks = {source: pattern for source, pattern in patterns.items() if source.role == "mask"}
    layouts = [stated.stated_masks(pattern, source.name, encoding) for source, pattern in of_masks.items()]
    masks: Sequence[FileSet] = [*known_masks, *(file_set for layout in layouts for file_set in layout.sets)]
    others: list[FileSet] = []
    for source, pattern in patterns.items():
        if source.role and source not in of_masks:
            layouts.append(stated.stated_beside(masks, pattern, source.role, source.name, encoding))
            others += layouts[-1].sets
    if len(of_masks) == 1 and not any(source.name or "dataset" in of_masks[source].fields for source in of_masks):
        masks = stated.named_after(masks, others)
    return Layout((*masks, *others), tuple(problem for layout in layouts for problem in layout.problems))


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

    masks = [source for source in sources if source.role == "mask"]
    are_masks_stated = bool(masks or known_masks) and all(source in patterns for source in masks)
    whole = {source: pattern for source, pattern in patterns.items() if are_masks_stated or source in masks}
    given = _stated(whole, recipe.encoding, known_masks)
    submissions: dict[str, Submission] = {}
    for source, pattern in patterns.items():
        if source.role and source not in whole:
            plain = [listing for listing in listings if not listing.is_stated]
            by_submission = stated.stated_listings(plain, pattern, source.role, source.name, recipe.encoding)
            listings += by_submission.values()
            submissions |= {submission.name: submission for submission in by_submission}
    if not listings:
        return given
    detected = detect_layout(listings, look_at, given.sets, recipe.joins_clips)
    # Detection knows a submission only by its name.
    sets = (
        replace(one, **submissions[one.method]._asdict()) if one.method in submissions else one for one in detected.sets
    )
    return Layout((*given.sets, *sets), (*given.problems, *detected.problems), detected.rivalries)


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
    return with_regions(pair_files(corrected), recipe.region, roots, recipe.encoding)


def make_plan(recipe: Recipe, roots: Roots = ANYWHERE) -> Plan:
    return plan_of(recipe, apply_corrections(find_layout(recipe, roots), recipe.corrections), roots)
