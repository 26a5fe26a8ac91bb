"""The paper's reductions (its section III.B): does angle matter, and how few distances will do?"""

import math
from dataclasses import dataclass

import numpy as np

MEASURES = ("damage", "ticks")
SIGNIFICANCE = 0.001
TICKS_TOLERANCE = 0.01  # of the mean time to kill

_HARMONICS = 8
_BIN_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)


@dataclass(frozen=True)
class Error:
    """How far the points' means are from that of the one point that stands for their bin."""

    rms: float
    worst: float
    noise: float  # the rms between two points at one distance, which no bins can go below


@dataclass(frozen=True)
class Reduction:
    angle_p: dict[str, float]  # for each measure: the chance of such a pattern if angle is nothing
    angle_matters: bool
    edges: list[float]  # of the distance bins; empty where angle matters
    means: dict[str, list[float]]  # for each measure, in each bin
    errors: dict[str, Error]
    runs: int
    runs_needed: int  # at one point in each bin

    @property
    def runs_saved(self) -> int:
        return self.runs - self.runs_needed


def reduce_points(
    points: dict[str, np.ndarray],
    spacing: float,
    runs_per_point: int,
    damage_tolerance: float,
    significance: float = SIGNIFICANCE,
) -> Reduction:
    """`points` holds x, y, and each measure's mean. At least one point must have a valid run."""
    runs = len(points["x"]) * runs_per_point
    valid = np.isfinite(points["ticks"])
    x, y = points["x"][valid], points["y"][valid]
    values = {measure: points[measure][valid] for measure in MEASURES}
    squares, ring = np.unique(np.rint((x * x + y * y) / spacing**2), return_inverse=True)
    angle_p = {name: angle_test(ring, np.arctan2(y, x), v) for name, v in values.items()}
    if min(angle_p.values()) < significance:
        return Reduction(angle_p, True, [], {}, {}, runs, runs)

    noise = {name: _scatter(ring, v) for name, v in values.items()}
    allowed = {"damage": damage_tolerance, "ticks": TICKS_TOLERANCE * values["ticks"].mean()}
    for count in _BIN_COUNTS:
        bin_of_ring = _quantile_bins(ring, count)
        bins = bin_of_ring[ring]
        if all(_scatter(bins, values[m]) - noise[m] <= allowed[m] ** 2 for m in MEASURES):
            break
    sizes = np.bincount(bins)
    stand_ins = np.argsort(ring, kind="stable")[sizes.cumsum() - (sizes + 1) // 2]
    errors = {}
    for name, v in values.items():
        off = np.abs(v - v[stand_ins][bins])
        errors[name] = Error(math.sqrt((off**2).mean()), off.max(), math.sqrt(2 * noise[name]))
    distances = np.sqrt(squares) * spacing
    starts = np.flatnonzero(np.diff(bin_of_ring)) + 1
    edges = [distances[0], *(distances[starts - 1] + distances[starts]) / 2, distances[-1]]
    means = {name: (np.bincount(bins, v) / sizes).tolist() for name, v in values.items()}
    needed = len(sizes) * runs_per_point
    return Reduction(angle_p, False, [float(edge) for edge in edges], means, errors, runs, needed)


def angle_test(ring: np.ndarray, angle: np.ndarray, values: np.ndarray) -> float:
    """The p-value of "points at one distance differ by chance alone".

    Each value, less its ring's mean, is correlated with the first harmonics of the angle. The
    variance of those sums is the one that shuffling the values within each ring would give, so
    the test needs no model of distance and no equal noise.
    """
    sizes = np.bincount(ring)
    residual = _less_group_mean(ring, values)
    residual[np.abs(residual) <= 1e-9 * np.abs(values)] = 0  # rounding is no effect
    spread = np.sqrt(np.bincount(ring, residual**2) / np.maximum(sizes - 1, 1))[ring]
    waves = np.empty((2 * _HARMONICS, len(ring)), np.float32)
    for index in range(len(waves)):
        turns, phase = divmod(index, 2)
        waves[index] = _less_group_mean(ring, np.cos((turns + 1) * angle - phase * np.pi / 2))
    score = waves @ residual
    weighted = waves * spread
    variances, axes = np.linalg.eigh(weighted @ weighted.T)
    real = variances > 1e-9 * variances.max()
    if not real.any():
        return 1.0
    return _chi_square_tail(
        float(((score @ axes[:, real]) ** 2 / variances[real]).sum()), real.sum()
    )


def _chi_square_tail(value: float, freedom: int) -> float:
    """The exact upper tail, built up two degrees of freedom at a time."""
    half = max(value / 2, 1e-300)
    tail = math.erfc(math.sqrt(half)) if freedom % 2 else 0.0
    for power in np.arange(freedom % 2 / 2, freedom / 2).tolist():
        tail += math.exp(power * math.log(half) - half - math.lgamma(power + 1))
    return min(tail, 1.0)


def _less_group_mean(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - (np.bincount(group, values) / np.bincount(group))[group]


def _scatter(group: np.ndarray, values: np.ndarray) -> float:
    """The pooled variance within groups."""
    freedom = max(len(values) - (int(group.max()) + 1), 1)
    return float((_less_group_mean(group, values) ** 2).sum()) / freedom


def _quantile_bins(ring: np.ndarray, count: int) -> np.ndarray:
    """For each ring, one of at most `count` bins that hold about as many points each."""
    sizes = np.bincount(ring)
    before = sizes.cumsum() - sizes
    return np.unique(before * count // len(ring), return_inverse=True)[1]
