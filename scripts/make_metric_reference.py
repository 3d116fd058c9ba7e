"""Write docs/metric-reference.md from the registry.

Usage: python -m scripts.make_metric_reference
"""

from pathlib import Path

from evaluator.metrics.metric import MODES, Metric
from evaluator.tasks.registry import TASKS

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
    sections: dict[str, list[Metric]] = {}
    for task in TASKS.values():
        standard = [metric for key, metric in task.metrics.items() if key in task.standard_keys]
        extra = [metric for key, metric in task.metrics.items() if key not in task.standard_keys]
        sections |= {task.label: standard} | ({f"{task.label}, on request": extra} if extra else {})
    return INTRODUCTION + "".join(f"\n## {heading}\n\n{table(metrics)}" for heading, metrics in sections.items())


if __name__ == "__main__":
    TARGET.write_text(page(), "utf-8")
