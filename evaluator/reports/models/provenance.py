"""What made an export: version, settings, view options, image counts and the masks' fingerprints."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from evaluator.inputs.names import some_of
from evaluator.options import View
from evaluator.results.results import Results


def provenance(results: Results) -> dict[str, Any]:
    source = results.source
    origin = {
        "maskboard": source.version,
        "run": source.id,
        "settings": asdict(source.settings),
        "view": asdict(results.view),
        "datasets": {
            dataset: {
                "masks": len(source.masks(dataset)),
                "n_expected": results.expected(dataset),
                "fingerprint": source.fingerprint(dataset),
                "n": {method: len(results.rows(dataset, method)) for method in results.methods_on(dataset)},
            }
            for dataset in source.datasets
            if dataset in results.datasets
        },
    }
    guesses = [guess.text for guess in results.guesses]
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
    counts = ", ".join(f"{dataset} ({results.expected(dataset):,} images)" for dataset in results.datasets)
    resizing = "not resized" if settings.resize == "none" else f"resized to their masks ({settings.resize})"
    stretching = "min-max normalised" if settings.stretch else "not normalised"
    options = [f"maps were {resizing} and {stretching}", *settings.differences()]
    if "nsd" in results.keys:
        options.append(f"surface Dice allowed {settings.nsd_tolerance:g} px")
    options += dict.fromkeys([f"β² = {view.beta2:g}", *replace(view, threshold=View.threshold).differences()])
    options += _cuts(results, keys)
    return f"Scored with Maskboard {results.source.version} on {counts}; {'; '.join(options)}."
