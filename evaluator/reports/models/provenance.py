"""What made an export: version, settings, view options, image counts and the masks' fingerprints."""

import json
from typing import Any

from evaluator.results.results import Results
from evaluator.storage.manifest import to_plain


def provenance(results: Results) -> dict[str, Any]:
    run = results.run
    return {
        "maskboard": run.manifest.version,
        "run": run.id,
        "settings": to_plain(run.settings),
        "view": to_plain(results.view),
        "datasets": {
            entry.name: {
                "masks": entry.images,
                "n_expected": int(results.kept(entry.name).sum()),
                "fingerprint": entry.fingerprint,
                "n": {method: len(results.rows(entry.name, method)) for method in results.methods_on(entry.name)},
            }
            for entry in run.manifest.datasets
            if entry.name in results.datasets
        },
    }


def provenance_line(results: Results) -> str:
    """One line of ASCII JSON, safe inside an HTML or LaTeX comment."""
    return json.dumps(provenance(results)).replace("<", r"\u003c").replace(">", r"\u003e")


def protocol_sentence(results: Results) -> str:
    """For a paper's experiments section."""
    settings, view = results.run.settings, results.view
    counts = ", ".join(f"{dataset} ({results.kept(dataset).sum():,} images)" for dataset in results.datasets)
    steps = [
        "maps were not resized"
        if settings.resize == "none"
        else f"maps were resized to their masks ({settings.resize})",
        "min-max normalised" if settings.stretch else "not normalised",
    ]
    options = [" and ".join(steps)]
    options += ["logits went through a sigmoid"] * settings.logits
    options += [f"masks were cut above {settings.mask_threshold}"] * (settings.mask_threshold is not None)
    options += [f"labels {', '.join(map(str, settings.object_labels))} were object"] * bool(settings.object_labels)
    options += [f"value {settings.void_value} was void"] * (settings.void_value is not None)
    options += [f"surface Dice allowed {settings.nsd_tolerance:g} px"] * ("nsd" in results.run.keys)
    options += list(dict.fromkeys([f"β² = {view.beta2:g}", *view.differences()]))
    return f"Scored with Maskboard {results.run.manifest.version} on {counts}; {'; '.join(options)}."
