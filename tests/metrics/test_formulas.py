import numpy as np
import pytest

from evaluator.metrics.formulas import FORMULAS, PERFECT_WHEN_EMPTY


@pytest.mark.parametrize("formula", [*FORMULAS.values(), *PERFECT_WHEN_EMPTY.values()])
def test_a_few_counts_in_python_score_exactly_as_many_in_a_kernel(formula):
    random = np.random.default_rng(0)
    counts = random.integers(0, 10**7, (4, 200)) * random.integers(0, 2, (4, 200))
    in_fives = [formula(*part) for part in np.split(counts, 40, axis=1)]
    np.testing.assert_array_equal(np.concatenate(in_fives), formula(*counts))
