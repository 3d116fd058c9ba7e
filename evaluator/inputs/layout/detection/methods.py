"""Names for the methods that detection found: the shortest that keep them apart."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.layout.detection.claims import Home, Masks
from evaluator.inputs.layout.detection.matching import Variant
from evaluator.inputs.layout.detection.series import shared_start
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.names import folder_key

Names = tuple[str, ...]


class _Origin(NamedTuple):
    """Where one method's files come from, less the datasets and groups."""

    source: Listing
    rest: Names
    affix: Names  # empty unless it tells methods apart, or is all that names one
    is_one_of_several: bool  # Its folder holds several methods, so its affix is its name.
    starts_at_source: bool  # `rest` starts with the source's own name.
    above: Names  # the folders around the source, with the source's own name if `rest` lacks it
    tree: Names  # the folders around it and its masks, if there are several copies of those


def _telling(names: Sequence[str]) -> list[str]:
    return [name for name in names if not meaning(name).is_plain]


def _origin(variant: Variant, is_one_of_several: bool, is_copied: bool) -> _Origin:
    source, rest = variant.series.source, variant.alignment.rest
    above = source.above if variant.starts_at_source else (*source.above, source.name)
    if not rest and source is variant.masks.series.source:  # The maps lie around the masks' folder.
        above = (*source.above, *variant.series.folder)
    elif not rest:  # --pred out/Ours/SOD: the source is named after the dataset.
        above = tuple(name for name in above if folder_key(name) not in variant.masks.place) or above
    has_affix = bool(variant.affix_label) and (is_one_of_several or not _telling(rest))
    together = shared_start([variant.series.folder, variant.masks.series.folder]) if is_copied else 0
    tree = [name for name in variant.series.folder[1:together] if folder_key(name) != variant.masks.place[-1]]
    affix = (variant.affix_label,) if has_affix else ()
    return _Origin(source, rest, affix, is_one_of_several, variant.starts_at_source, above, tuple(_telling(tree)))


def _telling_folders(origin: _Origin, wrap: int) -> list[str]:
    """In bundle.zip/pred/DSS the bundle is no part of the name, and pred/Edge is a method's."""
    rest = origin.rest
    after_results = next((i + 1 for i, name in enumerate(rest[:-1]) if meaning(name).says("prediction")), 0)
    start = max(wrap, after_results if origin.starts_at_source and after_results > 1 else 0)
    if after_results and after_results == len(rest) - 1 and start <= after_results:
        return [*_telling(rest[start:-1]), rest[-1]]
    return _telling(rest[start:])


def _choices(origin: _Origin, wrap: int) -> list[str]:
    """Names from short to long."""
    rest, affix = origin.rest, origin.affix
    telling = _telling_folders(origin, wrap)
    choices: list[Sequence[str]]
    if given := origin.source.given_name:
        choices = [[given], [given, *(rest[1:] if origin.starts_at_source else rest), *affix]]
    else:
        telling_affix = [name for name in affix if meaning(name).words > 1 or not meaning(name).is_plain]
        short = (
            affix if origin.is_one_of_several else telling or telling_affix or rest[-1:] or affix or origin.above[-1:]
        )
        choices = [short, [*telling, *affix], [*rest, *affix], [*origin.tree[-1:], *rest, *affix]]
        choices += [[*origin.above[-depth:], *telling, *affix] for depth in range(1, len(origin.above) + 1)]
    return list(dict.fromkeys("/".join(choice) for choice in choices if choice))


def _clashing(covered: Mapping[_Origin, set[Home]], choices: Mapping[_Origin, list[str]]) -> list[_Origin]:
    claims = Counter((choices[origin][0], home) for origin, homes in covered.items() for home in homes)
    return [origin for origin, homes in covered.items() if any(claims[choices[origin][0], home] > 1 for home in homes)]


def _shortest_names(covered: Mapping[_Origin, set[Home]]) -> dict[_Origin, str]:
    rests: dict[Listing, set[Names]] = {}
    for origin in covered:
        rests.setdefault(origin.source, set()).add(origin.rest)
    # Folders that wrap all of a source's methods name none of them.
    wraps = {
        source: min(shared_start(paths), min(map(len, paths)) - 1) if len(paths) > 1 else 0
        for source, paths in rests.items()
    }
    choices = {origin: _choices(origin, max(wraps[origin.source], 0)) for origin in covered}
    while lengthened := [origin for origin in _clashing(covered, choices) if len(choices[origin]) > 1]:
        for origin in lengthened:
            del choices[origin][0]
    names = {origin: options[0] for origin, options in choices.items()}
    uses = Counter[str]()
    for origin in _clashing(covered, choices):
        name = names[origin]
        uses[name] += 1
        if uses[name] > 1:
            names[origin] = f"{name} ({uses[name]})"
    return names


def name_methods(predictions: Collection[Variant], homes: Mapping[Masks, Home]) -> dict[Variant, str]:
    affixes: dict[object, set[tuple[str, str]]] = {}
    for variant in predictions:
        affixes.setdefault(variant.series, set()).add(variant.affixes)
    several = {(v.series.source, v.alignment.rest) for v in predictions if len(affixes[v.series]) > 1}
    copies = Counter((masks.series.source, home) for masks, home in homes.items())

    origins = {}
    covered: dict[_Origin, set[Home]] = {}
    for variant in predictions:
        source = variant.series.source
        is_copied = bool(variant.masks.place) and copies[source, homes[variant.masks]] > 1
        origins[variant] = _origin(variant, (source, variant.alignment.rest) in several, is_copied)
        covered.setdefault(origins[variant], set()).update(homes[masks] for masks in {m.masks for m in variant.matches})
    names = _shortest_names(covered)
    return {variant: names[origin] for variant, origin in origins.items()}
