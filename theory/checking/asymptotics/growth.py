"""Whether a ratio grows without limit up a ladder, or is only still climbing to one.

With x = ln(parameter), a lost logarithm gives a ratio that rises as x or √x, and a wrong power one that rises
faster. A ratio with a limit must slow down more than x^¼ does. So a ratio *grows* if it rises clearly over
the top of the ladder, and no stretch at the very top clearly slows down that much.

Where logarithms are allowed, ln(ratio) = c + a·x + k·ln x is fitted, and the ratio grows if a is clearly a
power.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...._base.checks import Floats
from ...statements.hidden import Hidden
from ..trials.sample import Sample
from .ratios import measured, ratio, sees_p, unseen

FEWEST = 4  # Rungs with a ratio.
BRISK = 0.25  # A ratio rises clearly if it goes as this power of x,
SLOW = 0.1  # or as this one, if it is clearly not slowing down.
LIMIT = 0.25  # It slows down if it bends below x to this power.
LEVEL = 0.6  # It ends level if it goes as less than this power of x, which is well below a logarithm.
POWER = 0.13  # The least a that no few logarithms are likely to feign.


@dataclass(frozen=True)
class Growth:
    ratios: dict[str, list[tuple[float, float]]]  # For each parameter, its values and their worst ratios
    doubted: list[str]  # The parameters in which the ratio grows
    logs: bool
    worst: Sample | None
    unseen: dict[str, float]  # The value of a parameter from which an event was too rare to measure
    late: dict[str, float]  # The value after which its ratio starts to rise, where too few rungs follow
    hidden: Hidden | None = None
    too_few: Sample | None = None  # One whose trials cannot show its 1 − p quantile
    past_the_trials: dict[str, float] = field(default_factory=dict)  # The ratio grows as far as they can
    # Where the constant may depend on some parameters, all of the above is about one of their values.
    where: str = ""
    excused: bool = False  # It rises at the top, but only started late
    held: int = 0  # How many values were tried,
    largest: float | None = None  # and the largest ratio of them all
    notes: list[str] = field(default_factory=list)


class Fit(NamedTuple):
    weight: float
    error: float


class Curve(NamedTuple):
    x: Floats
    ratios: Floats
    errors: Floats  # The standard errors of their logarithms

    def top(self, share: float, least: int = 3) -> "Curve":
        count = max(round(share * len(self.x)), least)
        return Curve(self.x[-count:], self.ratios[-count:], self.errors[-count:])

    def elasticity(self, scatter: bool = True) -> Fit:
        """The power of x that the ratio goes as."""
        return _fit(np.log(self.ratios), self.errors, np.log(self.x), scatter=scatter)

    def bend(self) -> Fit:
        """Of the ratio against x^LIMIT."""
        scaled, ratios = (self.x / self.x[-1]) ** LIMIT, self.ratios / self.ratios.max()
        return _fit(ratios, self.errors * ratios, (scaled - 1) ** 2, scaled, scatter=False)

    def power(self) -> Fit:
        return _fit(np.log(self.ratios), self.errors, self.x, np.log(self.x))


def of(finals: dict[str, dict[float, Sample]], hidden: Hidden) -> Growth:
    """`finals` has, for each parameter, the worst instance at each of its values."""
    found = Growth({}, [], logs := hidden.logs, None, {}, {}, hidden)
    for name, samples in finals.items():
        measures = {value: measured(sample) for value, sample in samples.items()}
        ratios = {value: each for value, (each, _) in measures.items() if each > -math.inf}
        limits = {value: unseen(samples[value]) for value in ratios}
        # An event too rare to measure is evidence only if its ratio must be below a measured one.
        most = max((ratios[value] for value, limit in limits.items() if limit is None), default=0)
        rare = [value for value, limit in limits.items() if limit is not None and limit > most]
        found.ratios[name] = [point for point in ratios.items() if point[0] not in rare]
        points = np.array([(value, *measures[value]) for value, _ in found.ratios[name]], float)
        seen = [sees_p(samples[value]) for value, _ in found.ratios[name]]
        if grows(points := points.reshape(-1, 3), logs):
            found.doubted.append(name)
        elif rare and rare[-1] == max(ratios):
            found.unseen[name] = rare[0]
        elif sum(seen) > FEWEST and not seen[-1] and grows(points[seen], logs):
            found.past_the_trials[name] = float(points[seen][-1, 0])
        elif (start := _late_start(points)) is not None:
            found.late[name] = start
    tops = [finals[name][max(finals[name])] for name in found.doubted]
    everywhere = [sample for samples in finals.values() for sample in samples.values()]
    too_few = min(
        (each for each in everywhere if not sees_p(each)), key=lambda each: each.allowed, default=None
    )
    return replace(found, worst=max(tops or everywhere, key=ratio, default=None), too_few=too_few)


def exponent(points: list[tuple[float, float]]) -> float | None:
    """The power of the parameter that the ratio goes as, over the top half of the ladder."""
    values, ratios = np.array(points, np.float64).reshape(-1, 2).T
    if (curve := _curve(values, ratios, np.zeros(len(values)))) is None:
        return None
    half = curve.top(1 / 2)
    return _fit(np.log(half.ratios), half.errors, half.x).weight


def ends_level(points: list[tuple[float, float]], logs: bool) -> bool:
    """Whether it rises far less than a logarithm at the top or, where those are free, less than a power."""
    values, ratios = np.array(points, np.float64).T
    if (curve := _curve(values, ratios, np.zeros(len(values)))) is None:
        return bool(ratios[-1] == 0)
    return curve.top(0.75, 5).power().weight < POWER if logs else curve.top(0.4).elasticity().weight < LEVEL


def grows(points: Floats, logs: bool) -> bool:
    """Each row has a parameter's value, the ratio, and its standard error as a share of it."""
    values, ratios, errors = points.T
    if len(ratios) > 1 and np.isinf(ratios[-2:]).all():
        return True
    if (curve := _curve(values, ratios, errors)) is None:
        return False
    by_chance = curve._replace(errors=errors[np.isin(np.log(values), curve.x)] + 1e-9)
    last = by_chance.top(0).elasticity(scatter=False)
    if last.weight + 2 * last.error < SLOW:  # It has levelled off.
        return False
    return _grows_as_a_power(curve) if logs else _grows_at_the_top(curve)


def _late_start(points: Floats) -> float | None:
    """The last value before a ratio that was 0 or level leaps, if it is still rising at the top."""
    values, ratios, errors = points[np.isfinite(points[:, 1])].T
    for start in range(max(len(ratios) - FEWEST, 1), len(ratios)):
        before = ratios[:start]
        level = (
            before[-1] <= 1.1 * before[-min(start, 3)]
            and before.max() * (1 + 3 * errors[start:].max()) < ratios[-1] / 2
        )
        if level and ratios[start] > 1.25 * before.max():
            enough = not before[-1] and len(ratios) - start >= FEWEST
            return (
                None
                if enough or ratios[-1] <= ratios[-2] * (1 + 3 * errors[-1] + 1e-3)
                else float(values[start - 1])
            )
    return None


def _grows_at_the_top(curve: Curve) -> bool:
    rise = curve.top(0.55, FEWEST).elasticity()
    bends = [curve.top(share).bend() for share in (0, 0.4, 0.55, 0.7, 0.85)]
    if any(bend.weight < -3 * bend.error for bend in bends[:3]):
        return False
    # The nearer to the top that a bend can be told from chance, the more it counts.
    bend = next((bend for bend in bends[2:] if abs(bend.weight) > 2 * bend.error), bends[-1])
    steady = bend is bends[2] and bend.weight > 3 * bend.error
    return bend.weight > -bend.error / 2 and rise.weight - 2.5 * rise.error > (SLOW if steady else BRISK)


def _grows_as_a_power(curve: Curve) -> bool:
    half = curve.top(0.55, FEWEST)
    power, rise = curve.top(0.75, 5).power(), half.elasticity()
    stays = all(fit.weight + 2 * fit.error > POWER for fit in (half.power(), curve.top(0, 4).power()))
    return stays and power.weight - 2 * power.error > POWER and rise.weight > 2 * rise.error


def _curve(values: Floats, ratios: Floats, errors: Floats) -> Curve | None:
    """The rungs that have a ratio, if one of the top two has. A search that falls short counts as chance."""
    usable = (values > 1) & (ratios > 0) & np.isfinite(ratios)
    if usable.sum() < FEWEST or not usable[-2:].any():
        return None
    x, ratios = np.log(values[usable]), ratios[usable]
    return Curve(x, ratios, np.maximum(errors[usable], _roughness(x[-9:], np.log(ratios[-9:])) + 1e-9))


def _roughness(x: Floats, y: Floats) -> float:
    """The noise that would leave five neighbours as far from a cubic as they typically are."""
    misses = [
        np.linalg.svd(np.vander(x[k : k + 5] - x[k + 2], 4))[0][:, -1] @ y[k : k + 5]
        for k in range(len(x) - 4)
    ]
    return float(np.median(np.abs(misses)) / 0.675) if misses else 0.0


def _fit(y: Floats, errors: Floats, *columns: Floats, scatter: bool = True) -> Fit:
    """The least-squares weight of the first column. With `scatter`, the misfit counts as error too."""
    design = np.column_stack([*columns, np.ones(len(y))])
    inverse = np.linalg.pinv(design)
    if scatter and (freedom := len(y) - design.shape[1]) > 0:
        errors = np.maximum(errors, np.sqrt(np.square(design @ inverse @ y - y).sum() / freedom))
    return Fit(float(inverse[0] @ y), float(np.linalg.norm(inverse[0] * errors)))
