"""Lengths of a run at which a regret bound bites, because some poor policy would break it."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats, whole
from ...mdps import TabularMDP
from ..quantities.losses import (
    capped_policy,
    half_random_policy,
    loss_rate,
    random_policy,
    remembered,
    short_sighted_policy,
    worst_policy,
)
from .planning import SIGHTS
from .scalars import integers, reals

RegretBound = Callable[[TabularMDP, int], float]
Rival = Callable[[TabularMDP], Floats]  # A poor policy for any MDP.

MARGIN = 1.25  # A rival loses at least this many times the bound, as a learner's exploring loses it less.
SHORT_SIGHTED: dict[float, Rival] = {sight: partial(short_sighted_policy, sight=sight) for sight in SIGHTS}
myopic = SHORT_SIGHTED[0.0]
# From a drawn place in this list, the first that fails within reach sets the horizon.
RIVALS: list[Rival] = [
    capped_policy,
    *reversed(SHORT_SIGHTED.values()),
    half_random_policy,
    random_policy,
    worst_policy,
]


@remembered
def rate(rival: Rival, mdp: TabularMDP) -> float:
    return loss_rate(mdp, rival(mdp))


def horizon(
    bound: RegretBound, mdp: TabularMDP, loss: float, among: Sequence[int] = range(1, 2**53)
) -> int | None:
    """The T from which the bound stays below loss · T. A bound of NaN counts as below, so that it is seen."""

    def bites(steps: int) -> bool:
        return not bound(mdp, steps) >= loss * steps

    return among[bisect_left(among, True, key=bites)] if bites(among[-1]) else None


def bites_from(bound: RegretBound, mdp: TabularMDP) -> int | None:
    """The T from which the worst policy would break the bound."""
    return horizon(bound, mdp, rate(worst_policy, mdp))


@cache
def _ladder(longest: int) -> list[int]:
    """Lengths that are about 2% apart."""
    return sorted(
        {*np.geomspace(1, longest, 50 * math.ceil(math.log(longest)) + 1).round().astype(int).tolist()}
    )


def needs(bound: RegretBound, mdp: TabularMDP, rival: Rival) -> str:
    """The horizon from which the rival breaks the bound, for a note."""
    steps = horizon(bound, mdp, rate(rival, mdp))
    return f"from T = {steps:,}" if steps else "at no T"


@st.composite
def regret_horizons(draw: st.DrawFn, mdp: TabularMDP, bound: RegretBound, longest: int = 250_000_000) -> int:
    """A T at which a poor policy would clearly break `bound(mdp, T)`, or 1 if there is none up to `longest`.

    That policy is short-sighted, or plays at random, or is the worst. A few runs are far longer than that.
    In an episodic MDP, T is rounded up to whole episodes.
    """
    episode = mdp.setting.horizon or 1
    if bound(mdp, whole("longest", longest)) >= longest:
        return episode
    first, margin = draw(st.sampled_from([-1, 0, -2, 0, -4, 0, 2, -2])), draw(reals(MARGIN, 1.5))
    for rival, times in [*((rival, margin) for rival in RIVALS[first:]), (worst_policy, 1.0)]:
        if steps := horizon(bound, mdp, rate(rival, mdp) / times, _ladder(longest)):
            share = draw(reals()) if draw(integers(0, 7)) == 7 else 0
            return episode * math.ceil(min(math.ceil(steps * (longest / steps) ** share), longest) / episode)
    return episode
