"""What an attribute says of one image."""

import math

from evaluator.inputs.formats.numbers import plain_spelling, value_of

# The name of its slice. Many numbers are cut into thirds, and then each keeps its own beside that name.
AttributeValue = str | tuple[str, float]
Attributes = dict[str, dict[str, dict[str, AttributeValue]]]  # by attribute, dataset and image


def slice_of(value: AttributeValue) -> str:
    return value if isinstance(value, str) else value[0]


def number_of(value: AttributeValue) -> float:
    """Return NaN if it is no number."""
    if not isinstance(value, str):
        return value[1]
    spelling = plain_spelling(value)
    return value_of(spelling) if spelling else math.nan
