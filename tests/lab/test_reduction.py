"""The angle test finds what is planted and no more, and bins keep to their error."""

import numpy as np
import pytest
from scipy import stats

from fogline.lab.reduction import _chi_square_tail, reduce_points

X, Y = (axis.ravel().astype(float) for axis in np.mgrid[-40:41, -40:41])
X, Y = (axis[(np.hypot(X, Y) >= 8) & (np.hypot(X, Y) <= 40)] for axis in (X, Y))
DISTANCE, ANGLE = np.hypot(X, Y), np.arctan2(Y, X)


def reduced(damage, seed=0, noise=0.05):
    chance = np.random.default_rng(seed)
    damage = damage + chance.normal(0, noise, len(X))
    return reduce_points({"x": X, "y": Y, "damage": damage, "ticks": X * 0 + 100}, 1, 50, 0.151)


def test_p_values_are_uniform_where_only_distance_matters():
    steps = 80 - 3 * (DISTANCE // 7)
    found = [reduced(steps, seed, DISTANCE / 200).angle_p["damage"] for seed in range(100)]
    assert stats.kstest(found, "uniform").pvalue > 0.01


@pytest.mark.parametrize("harmonic", [1, 2, 4])
def test_a_weak_side_is_found(harmonic):
    found = reduced(80 - DISTANCE / 4 + 0.03 * np.cos(harmonic * ANGLE))
    assert found.angle_matters
    assert found.runs_saved == 0


def test_bins_follow_the_falloff_within_the_tolerance():
    found = reduced(80 - DISTANCE / 4)
    middles = np.convolve(found.edges, [0.5, 0.5], "valid")
    assert (found.edges[0], found.edges[-1]) == (8, 40)
    assert found.means["damage"] == pytest.approx(80 - middles / 4, abs=0.1)
    assert found.runs_needed == 50 * len(middles) <= 50 * 24
    error = found.errors["damage"]
    assert error.noise == pytest.approx(0.05 * 2**0.5, rel=0.1)
    assert error.noise < error.rms < np.hypot(0.151, error.noise)


def test_data_with_no_chance_in_it_shows_no_angle():
    assert not reduced(80 - DISTANCE / 3, noise=0).angle_matters


@pytest.mark.parametrize("freedom", [1, 2, 7, 16])
def test_the_chi_square_tail(freedom):
    for value in (0, 0.5, 12, 90):
        assert _chi_square_tail(value, freedom) == pytest.approx(stats.chi2.sf(value, freedom))
