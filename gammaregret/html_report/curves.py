"""Regret against its bound, from a fresh run on the first stored example of a theorem."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ..algorithms import Agent, rollout
from ..mdps import KernelMDP, TabularMDP
from ..mdps._inputs import Floats
from ..plots import default_style, regret_against_bound
from ..theory.checking import Claim
from ..theory.liu import double_q_regret as double_q
from ..theory.liu import kernel_q_regret as kernel_q
from ..theory.liu.kernel_q_runs import general
from ..theory.strategies.horizons import bites_from
from .pictures import plot_url

SPAN = np.geomspace(1 / 64, 4, 49)  # Lengths, as multiples of the example's, which is just past the horizon.


class Curve(NamedTuple):
    url: str
    mdp: TabularMDP
    horizon: int | None


class _Run(NamedTuple):
    mdp: TabularMDP
    values: dict[str, Any]  # Of the bound's symbols, but for T.
    regrets: Floats


@default_style()
def regret_curve(claim: Claim, seed: int) -> Curve | None:
    if claim not in _RUNS or (bound := claim.bound) is None:
        return None
    label, play = _RUNS[claim]
    example = dict(claim.examples[0])
    times = np.round(SPAN * example.pop("steps"))
    with threadpool_limits(1):
        mdp, values, regrets = play(times, seed, **example)
    horizon = bites_from(lambda _, steps: float(bound(**values, T=steps)), mdp)
    curves = {label: (regrets, np.zeros(len(times)))}
    bounds = bound(**values, T=times)
    figure = regret_against_bound(times, curves, bounds, horizon)
    if (broken := regrets > bounds).any():
        (axes,) = figure.axes
        axes.plot(times[broken], regrets[broken], "r.", label="the bound is broken")
        axes.legend(fontsize="small")
    return Curve(plot_url(figure), mdp, horizon)


def _one_run(agent: Agent, times: Floats, seed: int, mdp: TabularMDP) -> _Run:
    run = rollout(agent, mdp, int(times[-1]), seed, checkpoints=times)
    return _Run(mdp, double_q.sizes(mdp), np.asarray(run.regret_curve))


def _run_for_each_length(times: Floats, seed: int, world: KernelMDP, ridge: float) -> _Run:
    """The β of Theorem 5.4.17 depends on T."""
    problem = general(world)
    regrets = [
        kernel_q.regret_within(problem, ridge, int(t), np.random.default_rng(seed)).value for t in times
    ]
    return _Run(world.mdp, problem.values | {"ridge": ridge}, np.array(regrets))


_RUNS: dict[Claim, tuple[str, Callable[..., _Run]]] = {
    double_q.double_q_regret: ("Algorithm 2", partial(_one_run, double_q.ALGORITHM_2)),
    double_q.double_q_regret_as_it_reads: (
        "Algorithm 2 as it reads",
        partial(_one_run, double_q.as_it_reads),
    ),
    kernel_q.kernel_q_regret: ("Algorithm 3, one run for each T", _run_for_each_length),
}
