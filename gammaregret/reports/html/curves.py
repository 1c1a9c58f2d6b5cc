"""A claim's value against its bound as the horizon grows, from fresh runs on its first stored example."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..._base.checks import Floats
from ..._base.threads import one_thread
from ...algorithms import rollout
from ...collection.agents import agent_of
from ...mdps import KernelMDP, TabularMDP
from ...theory.checking.heartbeat import Heartbeat
from ...theory.checking.instances.instance import Instance
from ...theory.checking.trials.calls import Caller, generator
from ...theory.quantities.losses import worst_policy
from ...theory.statements import Bound, Claim, Paper
from ...theory.statements.horizon import first_horizon
from ...theory.statements.outcome import Entry, Outcome
from ...theory.strategies.horizons import bites_from, rate
from ..plots import Mask, against_bounds, default_style, literal, log_axes, plot_url, regret_against_bounds

SPAN = np.geomspace(1 / 64, 4, 49)  # Horizons, as multiples of the example's.


class Curve(NamedTuple):
    url: str
    mdp: TabularMDP | None
    symbol: str  # Of the horizon,
    horizon: int | None  # and its value from which the bound is informative.


class _Points(NamedTuple):
    label: str
    values: Floats
    bounds: Floats
    vacuous: Mask
    horizon: int | None


@default_style()
def curve(claim: Claim, papers: Sequence[Paper], seed: int) -> Curve | None:
    """The example must have a parameter that is named as the bound's horizon is, or `steps`."""
    if (bound := claim.bound) is None or bound.horizon is None or claim.growing or not claim.examples:
        return None
    example, symbol = claim.examples[0], bound.horizon.name
    if (name := symbol if symbol in example else "steps") not in example:
        return None
    times = np.unique(np.ceil(SPAN * example[name]))
    worlds = (value.mdp if isinstance(value, KernelMDP) else value for value in example.values())
    mdp = next((world for world in worlds if isinstance(world, TabularMDP)), None)
    agents = [(agent, paper) for paper in papers for agent, its in paper.bounds.items() if its.id == claim.id]
    with one_thread():
        if agents and mdp is not None:
            points = _one_run(*agents[0], bound, mdp, times, seed)
        else:
            points = _one_call_for_each(claim, name, times, seed)
    if np.isnan(points.bounds).all():
        return None
    drawn = times, {points.label: (points.values, np.zeros(len(times)))}, {"the bound": points.bounds}
    if agents:
        figure = regret_against_bounds(
            *drawn, points.vacuous, "γ-regret" if mdp is None or mdp.gamma is not None else "regret"
        )
    else:
        figure = against_bounds(*drawn, points.vacuous, x=symbol, y="value")
    (axes,) = figure.axes
    if (broken := points.values < points.bounds if bound.lower else points.values > points.bounds).any():
        axes.plot(times[broken], points.values[broken], "r.", label="the bound is broken")
        axes.legend(fontsize="small")
    return Curve(plot_url(figure), mdp, symbol, points.horizon)


@default_style()
def ratio_url(name: str, points: Sequence[Sequence[float]], added: bool) -> str:
    """Of a claim that hides a constant. The axis spans a factor of 4 at least, so that level looks level."""
    values, ratios = np.array(points, np.float64).T
    figure, axes = log_axes(literal(name), "the worst difference" if added else "the worst ratio")
    if (shown := ratios > 0).any():
        axes.plot(values[shown], ratios[shown], marker="o")
        axes.set_ylim(ratios[shown].min() / 2, ratios.max() * 2)
    return plot_url(figure)


def _one_run(name: str, paper: Paper, bound: Bound, mdp: TabularMDP, times: Floats, seed: int) -> _Points:
    agent = agent_of(name, [paper])
    regrets = rollout(agent, mdp, int(times[-1]), seed, checkpoints=times).regret_curve
    bounds = bound.at(times, mdp, agent)
    horizon = bites_from(lambda _, steps: float(bound.at(steps, mdp, agent)), mdp)
    return _Points(name, np.asarray(regrets), bounds, bounds >= rate(worst_policy, mdp) * times, horizon)


def _one_call_for_each(claim: Claim, name: str, times: Floats, seed: int) -> _Points:
    def at(horizon: float) -> Outcome:
        """Where the claim's hypotheses fail, or its code, there is no point to draw."""
        with suppress(Exception):
            return Caller(claim, Heartbeat())(
                Instance(claim.examples[0] | {name: int(horizon)}), generator(claim, seed)
            )
        return Outcome(shown=Entry(value=np.nan, bound=np.nan))

    values, bounds, says = np.transpose([(c.value, c.bound, c.informative) for c in map(at, times)])
    horizon = first_horizon(lambda horizon: at(horizon).informative, farthest=int(times[-1]))
    return _Points("the value, from one call for each point", values, bounds, says == 0, horizon)
