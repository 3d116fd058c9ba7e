"""What made an export: version, settings, view options, image counts and the masks' fingerprints."""

import json
from dataclasses import asdict
from typing import Any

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


def protocol_sentence(results: Results) -> str:
    """For a paper's experiments section."""
    settings, view = results.source.settings, results.view
    counts = ", ".join(f"{dataset} ({results.expected(dataset):,} images)" for dataset in results.datasets)
    resizing = "not resized" if settings.resize == "none" else f"resized to their masks ({settings.resize})"
    stretching = "min-max normalised" if settings.stretch else "not normalised"
    options = [f"maps were {resizing} and {stretching}", *settings.differences()]
    if "nsd" in results.keys:
        options.append(f"surface Dice allowed {settings.nsd_tolerance:g} px")
    options += dict.fromkeys([f"β² = {view.beta2:g}", *view.differences()])
    return f"Scored with Maskboard {results.source.version} on {counts}; {'; '.join(options)}."
