"""Names for the datasets, groups and methods that detection found."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from evaluator.inputs.layout.detection.masks import Masks
from evaluator.inputs.layout.detection.series import shared_start
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.names import folder_key


@dataclass(frozen=True)
class Home:
    dataset: str
    group: str  # "" or "clip/"


def name_datasets(masks: list[Masks], shared: dict[Masks, set[int]]) -> dict[Masks, Home]:
    """The first level that masks and predictions share is the dataset; the levels below are the group."""
    families: dict[tuple[object, ...], list[Masks]] = {}
    for one in masks:
        families.setdefault((id(one.series.source), *(depth for depth, _ in one.spots)), []).append(one)
    homes, spellings = {}, dict[str, str]()
    for family in families.values():
        spots, source = family[0].spots, family[0].series.source
        levels = sorted(set().union(*(shared.get(one, ()) for one in family)))
        if len(levels) > 1 and spots[levels[0]][0] == 0 and meaning(source.name).plain:
            levels = levels[1:]  # Two sources that are both called "test" say nothing by it.
        alike = shared_start(one.place for one in family)
        level = levels[0] if levels else min(alike, len(spots) - 1)
        parents = Counter(key for key, _ in {(one.place[level], one.place[:level]) for one in family if spots})
        for one in family:
            names = [name for _, name in one.spots]
            if not names:
                dataset = source.above[-1] if source.above else source.name
            else:
                dataset = "/".join(names[alike if parents[one.place[level]] > 1 else level : level + 1])
            dataset = spellings.setdefault(folder_key(dataset), dataset)
            homes[one] = Home(dataset, "".join(f"{name}/" for name in names[level + 1 :]))
    return homes


@dataclass(frozen=True)
class Origin:
    """Where one method's files come from, less the datasets and groups."""

    source: int
    rest: tuple[str, ...]
    affix: str  # "" unless it tells methods apart, or is all that names one
    given: str  # the name that the user gave the source
    from_source_name: bool  # `rest` starts with the source's own name
    above: tuple[str, ...]  # the folders around the source, with the source's own name if `rest` lacks it
    affix_is_name: bool


def _candidates(origin: Origin, common: int) -> list[str]:
    """Names from short to long."""
    rest = origin.rest
    after_results = next((i + 1 for i, name in enumerate(rest[:-1]) if meaning(name).says("prediction")), 0)
    # In bundle.zip/pred/DSS the bundle is no part of the name, and pred/Edge is a method's.
    start = max(common, after_results if origin.from_source_name and after_results > 1 else 0)
    telling = [
        name
        for index, name in enumerate(rest)
        if index >= start and (not meaning(name).plain or (index == after_results > 0 and len(rest) == index + 1))
    ]
    affix = [origin.affix] if origin.affix else []
    if origin.given:
        inner = list(rest[origin.from_source_name :])
        options = [[origin.given], [origin.given, *inner, *affix]]
    else:
        if origin.affix_is_name:
            short = affix
        else:
            nearest = list(origin.above[-1:])
            own_affix = affix if meaning(origin.affix).words > 1 or not meaning(origin.affix).plain else []
            short = telling or own_affix or list(rest[-1:]) or affix or nearest
        options = [short, telling + affix, [*rest, *affix]]
        options += [[*origin.above[-depth:], *telling, *affix] for depth in range(1, len(origin.above) + 1)]
    return list(dict.fromkeys("/".join(option) for option in options if option))


def name_methods(covered: dict[Origin, set[Home]]) -> dict[Origin, str]:
    """The shortest names that keep different methods on the same images apart."""
    by_source: dict[int, list[tuple[str, ...]]] = {}
    for origin in covered:
        by_source.setdefault(origin.source, []).append(origin.rest)
    # Folders that wrap all of a source's methods name none of them.
    commons = {
        source: min(shared_start(rests), min(map(len, rests)) - 1) if len(set(rests)) > 1 else 0
        for source, rests in by_source.items()
    }
    options = {origin: _candidates(origin, commons[origin.source]) for origin in covered}
    while clashing := [o for o in _clashes(covered, options) if len(options[o]) > 1]:
        for origin in clashing:
            options[origin].pop(0)
    taken = Counter[str]()
    for origin in _clashes(covered, options):
        taken[name := options[origin][0]] += 1
        options[origin] = [name if taken[name] == 1 else f"{name} ({taken[name]})"]
    return {origin: names[0] for origin, names in options.items()}


def _clashes(covered: dict[Origin, set[Home]], options: dict[Origin, list[str]]) -> Iterable[Origin]:
    claims = Counter((options[origin][0], home) for origin, homes in covered.items() for home in homes)
    return [origin for origin, homes in covered.items() if any(claims[options[origin][0], h] > 1 for h in homes)]
