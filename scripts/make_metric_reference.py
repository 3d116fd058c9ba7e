"""Write docs/metric-reference.md from the registry.

Usage: python -m scripts.make_metric_reference
"""

from pathlib import Path

from evaluator.metrics.metric import MODES, Metric
from evaluator.metrics.registry import BY_TASK, METRICS, STANDARD_KEYS

TARGET = Path(__file__).resolve().parents[1] / "docs" / "metric-reference.md"
INTRODUCTION = """# Metric reference

Generated from the registry by `python -m scripts.make_metric_reference`. [Metrics](metrics.md) explains x, levels and
the modes. tp, fp, tn and fn are pixel counts, N is their sum, and ε is 2.2e-16.
"""


def table(metrics: list[Metric]) -> str:
    """Modes of one metric share a row."""
    rows: dict[tuple[str, ...], list[str]] = {}
    for metric in metrics:
        definition = (
            metric.definition.removesuffix(MODES[metric.mode][1]) if metric.mode in MODES else metric.definition
        )
        better = "higher" if metric.higher_is_better else "lower"
        rows.setdefault((better, definition.strip(), metric.edge_cases, metric.paper), []).append(f"`{metric.key}`")
    lines = [" | ".join(cell.replace("|", r"\|") for cell in (", ".join(keys), *row)) for row, keys in rows.items()]
    return (
        "| keys | better | definition | edge cases | paper |\n"
        + "| --- " * 5
        + "|\n"
        + "".join(f"| {line} |\n" for line in lines)
    )


def page() -> str:
    standard = [metric for metric in METRICS.values() if metric.key in STANDARD_KEYS]
    extra = [metric for metric in METRICS.values() if metric.key not in STANDARD_KEYS]
    sections = {
        "Standard metrics": standard,
        "Extra metrics": extra,
        "Classes": list(BY_TASK["classes"].values()),
        "Objects in video": list(BY_TASK["objects"].values()),
    }
    return INTRODUCTION + "".join(f"\n## {heading}\n\n{table(metrics)}" for heading, metrics in sections.items())


if __name__ == "__main__":
    TARGET.write_text(page(), "utf-8")
