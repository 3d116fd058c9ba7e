"""Every metric and measure, by name. Tables, tooltips, exports, the commands and the manual read this."""

import difflib
from collections.abc import Iterable

from evaluator.errors import InputError
from evaluator.metrics.binary import definitions, measures
from evaluator.metrics.measure import Measure
from evaluator.metrics.metric import Metric

MEASURES = measures.MEASURES
METRICS = {metric.key: metric for metric in definitions.METRICS}
STANDARD_MEASURES = tuple(name for name, measure in MEASURES.items() if measure.is_standard)
STANDARD_KEYS = tuple(key for key, metric in METRICS.items() if metric.measure in STANDARD_MEASURES)
# Curves against the threshold, by the key of their mean less "_mean".
CURVES = {key.removesuffix("_mean"): metric for key, metric in METRICS.items() if metric.mode == "mean"}


def find_metric(key: str) -> Metric:
    if key in METRICS:
        return METRICS[key]
    modes = [other for other in METRICS if other.startswith(f"{key}_")]
    close = modes[:7] or difflib.get_close_matches(key.lower(), METRICS)
    hint = f"Did you mean {', '.join(close)}?" if close else "`maskboard metrics` lists the keys."
    raise InputError(f"There is no metric {key!r}. {hint}")


def parse_keys(keys: str | Iterable[str]) -> tuple[str, ...]:
    """Checked keys, without repeats, from a list or a comma-separated string."""
    names = keys.split(",") if isinstance(keys, str) else keys
    return tuple(dict.fromkeys(find_metric(name.strip()).key for name in names if name.strip()))


def extra_keys(keys: Iterable[str]) -> tuple[str, ...]:
    """The keys that are only computed on request."""
    return tuple(key for key in parse_keys(keys) if key not in STANDARD_KEYS)


def measures_for(keys: Iterable[str]) -> tuple[Measure, ...]:
    """The standard measures, and those that the keys need besides."""
    names = [*STANDARD_MEASURES, *(find_metric(key).measure for key in keys)]
    companions = [companion for name in names for companion in MEASURES[name].companions]
    return tuple(MEASURES[name] for name in dict.fromkeys([*names, *companions]))


def keys_needing_photos(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if MEASURES[METRICS[key].measure].needs_photo]
