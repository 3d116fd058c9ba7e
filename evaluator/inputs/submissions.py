"""A submission: one method's maps for one seed and one step of its training."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from evaluator.inputs.names import natural_key


class Submission(NamedTuple):
    method: str
    seed: str | None = None
    step: int | None = None

    @property
    def detail(self) -> str:
        """Such as "seed 1, step 20"; empty if the method has neither."""
        parts = {"seed": self.seed, "step": self.step}
        return ", ".join(f"{word} {value}" for word, value in parts.items() if value is not None)

    @property
    def name(self) -> str:
        """Plans, records and problems know it by this. Without a seed or a step, it is the method's name."""
        return f"{self.method} ({self.detail})" if self.detail else self.method

    @property
    def order(self) -> tuple[Any, ...]:
        """By method, seed and step. Maps without a step count as the finished model's."""
        return natural_key(self.method), natural_key(self.seed or ""), math.inf if self.step is None else self.step


def last_steps(submissions: Iterable[Submission]) -> list[Submission]:
    """The last of each method and seed."""
    in_order = sorted(submissions, key=lambda submission: submission.order)
    return list({(submission.method, submission.seed): submission for submission in in_order}.values())
