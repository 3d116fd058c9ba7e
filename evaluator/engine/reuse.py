"""Never scoring a pair twice: records are cached by the content of both files and by how they were read."""

import hashlib
import json
from collections.abc import Callable
from importlib import import_module

from evaluator.engine.cache import Cache
from evaluator.engine.units import MapToScore, Unit
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest, read_bytes
from evaluator.inputs.formats.readers import LIBRARIES
from evaluator.inputs.pixels.ranges import FileRange, file_range
from evaluator.metrics.mask import MaskFacts
from evaluator.tasks.outcomes import FileResult, UnitResult
from evaluator.tasks.registry import task_of

# Raise it when decoding or reading gives other pixels, notes or facts for the same file.
READING_VERSION = 5
_READING = READING_VERSION, [import_module(library).__version__ for library in LIBRARIES]


def _key(*parts: object) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()[:20]


def _digest_of(file: FileRef | None) -> str:
    try:
        return digest(read_bytes(file)) if file else ""
    except InputError:
        return ""


class _Keys:
    """A unit's cache keys. What they hold follows from the declarations of the settings and the measures."""

    def __init__(self, unit: Unit, digests: UnitResult) -> None:
        photo_digest = digests.photo_digest
        # A region that cannot be read has no digest, and is still not the same as none.
        region = digests.region_digest if unit.region else None
        self.mask = _key(_READING, digests.mask.digest, region, unit.range, unit.settings.reaching("masks"))
        self._map_settings = unit.settings.reaching("maps")
        measures = task_of(unit.settings).measures
        self._measures = {
            name: (measures[name].identity(unit.settings), photo_digest if measures[name].needs_photo else None)
            for name in unit.measures
        }

    def pair(self, map_to_score: MapToScore, map_digest: str) -> bytes:
        return _key(self.mask, map_digest, map_to_score.range, self._map_settings)

    def record(self, pair: bytes, measure: str) -> bytes:
        return _key(pair, self._measures[measure])


def _pack(result: FileResult, facts: MaskFacts | None = None) -> bytes:
    return json.dumps([result.shape, result.notes, result.merged, facts and vars(facts)]).encode()


def _unpack(value: bytes, file_digest: str, records: dict[str, bytes]) -> tuple[FileResult, MaskFacts | None]:
    shape, notes, merged, facts = json.loads(value)
    result = FileResult(file_digest, tuple(shape), tuple(notes), tuple(merged), records=records, reused=True)
    return result, MaskFacts(**facts | {"spacing": tuple(facts["spacing"])}) if facts else None


def _entries(unit: Unit, result: UnitResult) -> dict[bytes, bytes]:
    """Keyed by the bytes that were really scored, in case a file changed after it was looked up."""
    if result.facts is None:
        return {}
    keys = _Keys(unit, result)
    entries = {keys.mask: _pack(result.mask, result.facts)}
    for map_to_score in unit.maps:
        if (scored := result.maps[map_to_score.method]).records:
            pair = keys.pair(map_to_score, scored.digest)
            entries[pair] = _pack(scored)
            entries |= {keys.record(pair, measure): record for measure, record in scored.records.items()}
    return entries


def file_range_with_cache(data: bytes, is_mask: bool, is_volume: bool, cache: Cache) -> FileRange:
    """Every file of a set of labels is looked at before scoring; only new ones need to be decoded for it."""
    key = _key("range", _READING, digest(data), is_mask, is_volume)
    if cached := cache.get([key]):
        return FileRange(*json.loads(cached[key]))
    fresh = file_range(data, is_mask, is_volume)
    cache.put({key: json.dumps(fresh).encode()})
    return fresh


def _look_up(unit: Unit, cache: Cache) -> UnitResult:
    """What the cache has of a unit. Without facts, it lacks the mask."""
    files = UnitResult(FileResult(_digest_of(unit.mask)), None, {}, _digest_of(unit.photo), _digest_of(unit.region))
    keys = _Keys(unit, files)
    digests = {entry.method: _digest_of(entry.file) for entry in unit.maps}
    pair_keys = {entry.method: keys.pair(entry, digests[entry.method]) for entry in unit.maps}
    record_keys = {
        entry.method: {name: keys.record(pair_keys[entry.method], name) for name in entry.measures}
        for entry in unit.maps
    }
    every_record = [key for by_measure in record_keys.values() for key in by_measure.values()]
    cached = cache.get([keys.mask, *pair_keys.values(), *every_record])
    maps = {}
    for method, pair in pair_keys.items():
        records = {name: cached[key] for name, key in record_keys[method].items() if key in cached}
        if records and pair in cached:
            maps[method], _ = _unpack(cached[pair], digests[method], records)
    if keys.mask not in cached:
        return files._replace(maps=maps)
    mask, facts = _unpack(cached[keys.mask], files.mask.digest, {})
    return files._replace(mask=mask, facts=facts, maps=maps)


def _remainder(unit: Unit, cached: UnitResult) -> Unit:
    maps = []
    for map_to_score in unit.maps:
        known = cached.maps.get(map_to_score.method, FileResult()).records
        if lacking := tuple(name for name in map_to_score.measures if name not in known):
            maps.append(map_to_score._replace(measures=lacking))
    return unit._replace(maps=tuple(maps))


def score_with_cache(unit: Unit, cache: Cache, compute: Callable[[Unit], UnitResult]) -> UnitResult:
    """The unit's result, with `compute` called on just the predictions and measures that the cache lacks."""
    cached = _look_up(unit, cache)
    remainder = _remainder(unit, cached)
    if cached.facts and not remainder.maps:
        cache.put({})  # Lets it note the hits.
        return cached

    fresh = compute(remainder)
    cache.put(_entries(remainder, fresh))
    in_both = cached.maps.keys() & fresh.maps.keys()
    map_changed = any(cached.maps[method].digest != fresh.maps[method].digest for method in in_both)
    mask_changed = (fresh.mask.digest, fresh.region_digest) != (cached.mask.digest, cached.region_digest)
    if cached.maps and (map_changed or mask_changed):
        return compute(unit)  # A file changed under us; old and new records must not be mixed.
    maps = {**cached.maps, **fresh.maps}
    for method in in_both:
        new = fresh.maps[method]
        spot_measure = task_of(unit.settings).spot_measure
        is_reused = spot_measure is not None and set(new.records) == {spot_measure.name}
        maps[method] = new._replace(records={**cached.maps[method].records, **new.records}, reused=is_reused)
    return fresh._replace(maps=maps)
