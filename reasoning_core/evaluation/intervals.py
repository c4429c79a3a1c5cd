"""95% confidence intervals."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate, combinations
from math import cos, pi, sqrt, tan
from statistics import NormalDist, fmean, stdev, variance

Interval = tuple[float, float]

_Z = NormalDist().inv_cdf(0.975)
_SLICES = 10_000


def wilson(hits: int, trials: int) -> Interval | None:
    """For a share. Unlike the normal approximation, it keeps a width at none or all."""
    if not trials:
        return None
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return centre - reach if hits else 0.0, centre + reach if hits < trials else 1.0


def student(values: Sequence[float]) -> Interval | None:
    """For the mean of a few values."""
    if len(values) < 2:
        return None
    reach = _t_quantile(len(values) - 1) * stdev(values) / sqrt(len(values))
    return fmean(values) - reach, fmean(values) + reach


def paired_reach(arms: Sequence[Mapping[int, float]]) -> float | None:
    """Half the interval of one seed's difference between two arms, each of which gives its values by seed.

    The spread is pooled over all arms, as in a two-way analysis of variance. Over n seeds, divide it by the root of n.
    """
    repeated = [arm for arm in arms if len(arm) > 1]
    gaps = [[one[seed] - other[seed] for seed in one if seed in other] for one, other in combinations(repeated, 2)]
    if not (gaps := [some for some in gaps if len(some) > 1]):
        return None
    spread = fmean(map(variance, gaps), [len(some) - 1 for some in gaps])
    freedom = sum(map(len, repeated)) - len(repeated) - len({seed for arm in repeated for seed in arm}) + 1
    return _t_quantile(max(1, freedom)) * sqrt(spread)


@cache
def _t_quantile(freedom: int) -> float:
    """With t = sqrt(freedom) tan(a), the density of the angle a is a power of its cosine."""
    width = pi / 2 / _SLICES
    areas = [0.0, *accumulate(cos((place + 0.5) * width) ** (freedom - 1) for place in range(_SLICES))]
    place = bisect(areas, wanted := 0.95 * areas[-1]) - 1
    return sqrt(freedom) * tan(width * (place + (wanted - areas[place]) / (areas[place + 1] - areas[place])))
