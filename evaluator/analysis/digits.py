"""The digits that a score is printed with. Ties and ranks are judged on them."""

import math
from dataclasses import dataclass

from evaluator.metrics.metric import Metric

_USUAL_DECIMALS = 3


def print_number(value: float, decimals: int, leading_zero: bool = True, signed: bool = False) -> str:
    if math.isnan(value):
        return ""
    sign = "+" if signed else ""
    text = f"{value:{sign}z.{decimals}f}"
    # 0.000 and 1.000 keep their first digit, so that they stand out from .999.
    drops_zero = not leading_zero and 0 < abs(float(text)) < 1
    return text.replace("0.", ".", 1) if drops_zero else text


@dataclass(frozen=True)
class Digits:
    decimals: int
    leading_zero: bool = True
    scale: int = 1  # 100 for percent, which data files have too
    magnifier: int = 1  # only for print

    @classmethod
    def of(
        cls, metric: Metric, decimals: int = _USUAL_DECIMALS, leading_zero: bool = True, percent: bool = False
    ) -> "Digits":
        """`decimals` is for scores in 0..1. Percentages, distances and click counts get fewer."""
        if metric.is_in_millionths:
            return cls(max(decimals - 1, 0), magnifier=10**6)
        if percent and metric.bounds[1] == 1:
            return cls(max(decimals - 2, 0), scale=100)
        fewer = _USUAL_DECIMALS - metric.decimals
        return cls(max(decimals - fewer, 0), leading_zero)

    @property
    def printed_scale(self) -> int:
        return self.scale * self.magnifier

    def difference(self, value: float, other: float) -> float:
        """On the printed digits, so that a reader can check it."""
        printed, other_printed = (float(self.print(number) or "nan") for number in (value, other))
        return round((printed - other_printed) / self.printed_scale, 14)

    def print(self, value: float, signed: bool = False) -> str:
        return print_number(self.printed_scale * value, self.decimals, self.leading_zero, signed)
