"""Never scoring a pair twice: records are cached by the content of both files and by how they were read."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace

import cv2

from evaluator.engine.cache import Cache
from evaluator.engine.units import FileResult, Task, Unit, UnitResult
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest, read_bytes
from evaluator.inputs.pixels.ranges import Glance, glance_at
from evaluator.metrics.mask import MaskFacts
from evaluator.metrics.measures import MEASURES

# Raise it when decoding or reading gives other pixels, notes or facts for the same file.
READING_VERSION = 1


def _key(*parts: object) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()[:20]


def _digest_of(file: FileRef | None) -> str:
    try:
        return digest(read_bytes(file)) if file else ""
    except InputError:
        return ""


class _Keys:
    def __init__(self, unit: Unit, mask_digest: str, photo_digest: str) -> None:
        settings = unit.settings
        how = settings.mask_threshold, settings.object_labels, settings.void_value
        self.mask = _key(READING_VERSION, cv2.__version__, mask_digest, unit.range, how)
        self._how = settings.stretch, settings.resize, settings.logits
        self._options = {"nsd": float(settings.nsd_tolerance), "context_camouflage": photo_digest}

    def pair(self, task: Task, map_digest: str) -> bytes:
        return _key(self.mask, map_digest, task.range, self._how)

    def record(self, pair: bytes, measure: str) -> bytes:
        return _key(pair, measure, MEASURES[measure].version, self._options.get(measure))


def _pack(result: FileResult, facts: MaskFacts | None = None) -> bytes:
    return json.dumps([result.shape, result.notes, facts and vars(facts)]).encode()


def _unpack(value: bytes, file_digest: str, records: dict[str, bytes]) -> tuple[FileResult, MaskFacts | None]:
    shape, notes, facts = json.loads(value)
    return FileResult(file_digest, tuple(shape), tuple(notes), records=records, reused=True), facts and MaskFacts(
        **facts
    )


def _entries(unit: Unit, result: UnitResult) -> dict[bytes, bytes]:
    """Keyed by the bytes that were really scored, in case a file changed after it was looked up."""
    if result.facts is None:
        return {}
    keys = _Keys(unit, result.mask.digest, result.photo_digest)
    entries = {keys.mask: _pack(result.mask, result.facts)}
    for task in unit.tasks:
        if (scored := result.maps[task.method]).records:
            pair = keys.pair(task, scored.digest)
            entries[pair] = _pack(scored)
            entries |= {keys.record(pair, measure): record for measure, record in scored.records.items()}
    return entries


def glance_with_cache(data: bytes, is_mask: bool, cache: Cache) -> Glance:
    """Every file of a set of labels is looked at before scoring; only new ones need to be decoded for it."""
    key = _key("glance", READING_VERSION, cv2.__version__, digest(data), is_mask)
    if found := cache.get([key]):
        return Glance(*json.loads(found[key]))
    glance = glance_at(data, is_mask)
    cache.put({key: json.dumps(glance).encode()})
    return glance


def score_with_cache(unit: Unit, cache: Cache, compute: Callable[[Unit], UnitResult]) -> UnitResult:
    """The unit's result, with `compute` called on just the predictions and measures that the cache lacks."""
    mask_digest, photo_digest = _digest_of(unit.mask), _digest_of(unit.photo)
    keys = _Keys(unit, mask_digest, photo_digest)
    digests = [_digest_of(task.file) for task in unit.tasks]
    pairs = [keys.pair(task, own) for task, own in zip(unit.tasks, digests, strict=True)]
    wanted = [
        {name: keys.record(pair, name) for name in task.measures} for task, pair in zip(unit.tasks, pairs, strict=True)
    ]
    found = cache.get([keys.mask, *pairs, *(key for by_name in wanted for key in by_name.values())])

    maps, rest = {}, []
    for task, own, pair, by_name in zip(unit.tasks, digests, pairs, wanted, strict=True):
        records = {name: found[key] for name, key in by_name.items() if key in found and pair in found}
        if records:
            maps[task.method] = _unpack(found[pair], own, records)[0]
        if len(records) < len(task.measures):
            rest.append(replace(task, measures=tuple(name for name in task.measures if name not in records)))
    if not rest and keys.mask in found:
        cache.put({})  # Lets it note the hits.
        return UnitResult(*_unpack(found[keys.mask], mask_digest, {}), maps, photo_digest)

    remainder = replace(unit, tasks=tuple(rest))
    result = compute(remainder)
    cache.put(_entries(remainder, result))
    stale = any(maps[method].digest != fresh.digest for method, fresh in result.maps.items() if method in maps)
    if maps and (stale or result.mask.digest != mask_digest):
        return compute(unit)  # A file changed under us; old and new records must not be mixed.
    for method, fresh in result.maps.items():
        maps[method] = replace(fresh, records=maps[method].records | fresh.records) if method in maps else fresh
    return replace(result, maps=maps)
