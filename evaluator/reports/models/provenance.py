"""What made an export: version, settings, view options, image counts and the masks' fingerprints."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from evaluator.advice import worded
from evaluator.analysis.structures import unit_of_length
from evaluator.inputs.names import some_of
from evaluator.options import View
from evaluator.results.caveats import guesses_of
from evaluator.results.results import Results


def provenance(results: Results) -> dict[str, Any]:
    source = results.source
    origin: dict[str, Any] = {
        "maskboard": source.version,
        "run": source.id,
        "settings": asdict(source.settings),
        "view": asdict(results.view),
        "datasets": {
            dataset: {
                "masks": len(source.masks(dataset)),
                "n_expected": results.images.expected(dataset),
                "fingerprint": source.fingerprint(dataset),
                "n": {method: len(results.rows(dataset, method)) for method in results.methods_on(dataset)},
            }
            for dataset in source.datasets
            if dataset in results.datasets
        },
    }
    origin |= {"has_regions": True} if source.has_regions else {}
    guesses = [worded(guess.text) for guess in guesses_of(results)]
    return origin | ({"guesses": guesses} if guesses else {})


def provenance_line(results: Results) -> str:
    """One line of ASCII JSON, safe inside an HTML or LaTeX comment."""
    return json.dumps(provenance(results)).replace("<", r"\u003c").replace(">", r"\u003e")


def _cuts(results: Results, keys: Sequence[str]) -> list[str]:
    """At which threshold each of the metrics that have a fixed one cut the maps."""
    labels: dict[float, list[str]] = {}
    for metric in map(results.metric, keys):
        if (metric.is_at_fixed_threshold and not results.view.threshold_from) or metric.is_cut_at_half:
            labels.setdefault(0.5 if metric.is_cut_at_half else results.view.threshold, []).append(metric.label)
    return [f"maps were cut above {threshold:g} for {some_of(names, 6)}" for threshold, names in labels.items()]


def protocol_sentence(results: Results, keys: Sequence[str]) -> str:
    """For the experiments section of a paper that reports these metrics."""
    settings, view = results.source.settings, results.view
    cases = "volumes" if results.task.has("volumes") else "images"
    counts = ", ".join(f"{dataset} ({results.images.expected(dataset):,} {cases})" for dataset in results.datasets)
    has_thresholds = results.task.has("thresholds")
    options = [results.task.protocol(settings, results.source.has_floats), *settings.differences()]
    if results.source.has_regions:
        options.append("only pixels within each image's region counted")
    if has_thresholds and (results.source.has_regions or settings.ignore_value is not None):
        options.append("geometric metrics took the other pixels as background")
    if {"nsd", "class_nsd"} & set(results.keys):
        options.append(f"surface Dice allowed {settings.nsd_tolerance:g} {unit_of_length(results)}")
    beta2 = [f"β² = {view.beta2:g}"] if has_thresholds else []
    options += dict.fromkeys([*beta2, *replace(view, threshold=View.threshold).differences()])
    options += _cuts(results, keys)
    return f"Scored with Maskboard {results.source.version} on {counts}; {'; '.join(options)}."
