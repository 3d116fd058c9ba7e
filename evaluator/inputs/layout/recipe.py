"""A recipe: all that is needed to find and score a run's files, now or again later."""

from dataclasses import dataclass, field
from pathlib import Path

from evaluator.errors import InputError
from evaluator.inputs.files.listing import Role, list_source
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.formats.readers import FORMAT_NAMES
from evaluator.inputs.layout.appearance import look_at
from evaluator.inputs.layout.detection import detect_layout
from evaluator.inputs.layout.file_sets import Correction, Layout, apply_corrections
from evaluator.inputs.layout.pairing import Plan, pair_files
from evaluator.inputs.layout.toolkit import read_configs
from evaluator.inputs.names import archive_stem
from evaluator.inputs.text import printable
from evaluator.options import Settings


@dataclass(frozen=True)
class Source:
    path: str  # absolute
    role: Role | None = None  # None: detect what it holds
    method: str = ""


@dataclass(frozen=True)
class Recipe:
    sources: tuple[Source, ...] = ()
    dataset_json: str = ""
    method_jsons: tuple[str, ...] = ()
    corrections: tuple[Correction, ...] = ()
    settings: Settings = field(default_factory=Settings)
    metrics: tuple[str, ...] = ()  # the extra ones
    encoding: str | None = None  # of names and text files that do not state theirs; None: detect it

    @property
    def paths(self) -> list[str]:
        return [
            *(source.path for source in self.sources),
            *filter(None, [self.dataset_json]),
            *self.method_jsons,
        ]

    @property
    def default_name(self) -> str:
        names = list(dict.fromkeys(archive_stem(printable(Path(path).name)) for path in self.paths))
        return " + ".join(names[:3]) + (" + …" if len(names) > 3 else "")


def _shown_names(sources: list[Source]) -> list[str]:
    """The end of each source's path, as much as tells it from the others; nothing for a single source."""
    paths = [Path(printable(source.path)).parts[1:] for source in sources]

    def shown(path: tuple[str, ...]) -> str:
        others = [other for other in paths if other != path]
        depths = (n for n in range(1, len(path)) if all(other[-n:] != path[-n:] for other in others))
        return "/".join(path[-next(depths, len(path)) :])

    return [shown(path) if len(paths) > 1 else "" for path in paths]


def find_layout(recipe: Recipe, roots: Roots = ANYWHERE) -> Layout:
    """The layout before the recipe's corrections."""
    if not recipe.paths:
        raise InputError("Give a folder or an archive of results, or --gt and --pred.")
    if bool(recipe.dataset_json) != bool(recipe.method_jsons):
        raise InputError("PySODEvalToolkit's configs come as a pair: one of datasets and one or more of methods.")
    sources = list(dict.fromkeys(recipe.sources))
    if recipe.dataset_json:
        if sources:
            raise InputError("Give either PySODEvalToolkit's configs or folders and archives, not both.")
        method_jsons = list(map(roots.check, recipe.method_jsons))
        return read_configs(roots.check(recipe.dataset_json), method_jsons, roots, recipe.encoding)
    listings = [
        list_source(
            roots.check(source.path), role=source.role, given_name=source.method, shown=shown, encoding=recipe.encoding
        )
        for source, shown in zip(sources, _shown_names(sources), strict=True)
    ]
    for listing in listings:
        if not (listing.folders or listing.problems):
            raise InputError(f"{listing.name} holds no images ({FORMAT_NAMES}).")
    return detect_layout(listings, look_at)


def make_plan(recipe: Recipe, roots: Roots = ANYWHERE) -> Plan:
    return pair_files(apply_corrections(find_layout(recipe, roots), recipe.corrections))
