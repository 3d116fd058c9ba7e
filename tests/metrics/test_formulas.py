import numpy as np
import pytest

from evaluator.metrics.formulas import FORMULAS, PERFECT_WHEN_EMPTY


@pytest.mark.parametrize("formula", [*FORMULAS.values(), *PERFECT_WHEN_EMPTY.values()])
def test_a_few_counts_in_python_score_exactly_as_many_in_a_kernel(formula):
    random = np.random.default_rng(0)
    counts = random.integers(0, 10**7, (4, 200)) * random.integers(0, 2, (4, 200))
    in_fives = [formula(*part) for part in np.split(counts, 40, axis=1)]
    np.testing.assert_array_equal(np.concatenate(in_fives), formula(*counts))


@pytest.mark.parametrize("formula", [*FORMULAS.values(), *PERFECT_WHEN_EMPTY.values()])
def test_the_one_sweep_kernel_gives_each_formula_its_own_curve(formula):
    levels = np.random.default_rng(1).integers(0, 50, (2, 2, 256), np.uint32)
    levels[1, 1] = levels[1, 0, 200:] = 0  # an empty mask, on which nothing is predicted from level 200 on
    curves = np.array(
        [
            [
                formula(*map(int, (inside[t:].sum(), outside[t:].sum(), outside[:t].sum(), inside[:t].sum())))
                for t in range(256)
            ]
            for outside, inside in levels
        ]
    )
    sweep = formula.sweep(levels, np.array([0, 1]), np.array([1, 2]), np.array([1.0, 3.0]), 0.3)
    np.testing.assert_allclose(sweep.curve, (curves[0] + 3 * curves[1]) / 4, rtol=0, atol=1e-14)
    np.testing.assert_allclose(sweep.means, curves.mean(axis=1), rtol=0, atol=1e-14)
    np.testing.assert_array_equal(sweep.peaks, curves.max(axis=1))
