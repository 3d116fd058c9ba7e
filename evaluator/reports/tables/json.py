"""Tables as JSON: strict and unrounded."""

import json
import math
from typing import Any

from evaluator.advice import worded
from evaluator.analysis.classes import class_scores, public_label
from evaluator.analysis.entries import Row
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.provenance import provenance
from evaluator.results.caveats import selected_problems
from evaluator.results.choices import pick_fields
from evaluator.results.results import Results


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def strict_json(value: Any) -> str:
    """With null for NaN."""
    return json.dumps(_without_nan(value), indent=1, allow_nan=False) + "\n"


def _classes(results: Results, row: Row) -> list[dict[str, Any]]:
    if not results.task.has("classes") or row.is_quoted:
        return []
    table = class_scores(results, row.dataset, row.method.name).drop(columns="pixels")
    if results.task.has("volumes"):  # The background has no score by case.
        table = table[table.label != 0]
    return [record | {"label": public_label(record["label"])} for record in table.to_dict("records")]


def _result(results: Results, row: Row) -> dict[str, Any]:
    method = row.method
    result = {
        "dataset": row.dataset,
        "method": method.name_in_data,
        "n": row.coverage.n,
        "n_expected": row.coverage.expected,
        "metrics": {key: entry.value for key, entry in row.entries.items()},
        "undefined": {key: entry.undefined for key, entry in row.entries.items() if entry.undefined},
    }
    where_it_applies = {
        "quoted": row.is_quoted,
        "classes": _classes(results, row),
        "sd": len(row.picks) > 1 and {key: entry.sd for key, entry in row.entries.items()},
        "tuned": any(entry.is_tuned for entry in row.entries.values()),
        "label": method.label != method.name_in_data and method.label,
        "quoted_differently": {key: float(entry.published) for key, entry in row.entries.items() if entry.published},
    }
    return result | pick_fields(row.picks) | {name: value for name, value in where_it_applies.items() if value}


def json_file(contents: Contents) -> str:
    results, table = contents.results, contents.options.table
    origin = provenance(results)
    document = {"run": origin.pop("run"), "settings": origin.pop("settings")}
    if table == "summary":
        every_key = list(dict.fromkeys([*results.reported_keys, *contents.keys]))
        document["results"] = [_result(results, row) for row in build_leaderboard(results, every_key).rows.values()]
    elif table != "problems":
        document[table.replace("-", "_")] = contents.frame(table).to_dict("records")
    problems = selected_problems(results)
    document["problems"] = [
        {"kind": problem.kind, "path": problem.path, "message": worded(problem.message)} for problem in problems
    ]
    return strict_json(document | origin)
