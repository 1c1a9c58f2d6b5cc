"""Agents on one MDP over many seeds, beside the bounds that papers give for them."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from rich.console import Console
from threadpoolctl import threadpool_limits

from .._base.checks import Floats, Ints, spell
from .._base.errors import InputError
from .._base.workers import run_all
from ..algorithms import Agent, Task, rollout
from ..collection.inputs import as_the_users, bounding, named_agent
from ..collection.loading import unload
from ..mdps import TabularMDP
from ..reports.tables import Row, half_interval, interval, plain_table
from ..theory.quantities import worst_regret
from ..theory.statements import Claim

YARDSTICK = "double-q"  # Its bounds are shown where no agent of the run has one.


def run_agents(mdp: TabularMDP, specs: Sequence[str], steps: int, seeds: int, workers: int | None) -> Row:
    agents = {spec: _tried(spec, mdp, steps) for spec in specs}
    times = np.unique(np.append(np.geomspace(1, steps, 100).astype(np.int64)[:-1], steps))
    bounds = _bounds(agents, mdp, times)
    unload()
    below_steps = any(row["bound"] < steps for row in bounds)
    jobs = [(spec, seed) for spec in agents for seed in range(seeds)]
    curves = np.reshape(run_all("runs", partial(_curve, mdp, times), jobs, workers), (len(agents), seeds, -1))
    return {
        "format": 1,
        "states": mdp.n_states,
        "actions": mdp.n_actions,
        "gamma": mdp.gamma,
        "steps": steps,
        "notes": list(mdp.notes),
        **{key: bounds[0][key] for key in ("p", "bound", "informative_from", "bound_curve")},
        "checkpoints": times.tolist(),
        "bounds": bounds,
        "worst_regret": worst_regret(mdp, steps) if below_steps else None,  # It is slow on a large MDP.
        "agents": {
            spec: {"regrets": curve[:, -1].tolist(), "curves": curve.tolist()}
            for spec, curve in zip(agents, curves, strict=True)
        },
    }


def _tried(spec: str, mdp: TabularMDP, steps: int) -> Agent:
    """What an agent refuses, it refuses before the work."""
    sizes = {"n_states": mdp.n_states, "n_actions": mdp.n_actions}
    with as_the_users(spec):
        agent = named_agent(spec)
        learner = agent(Task(**sizes, gamma=mdp.gamma, steps=steps, rng=np.random.default_rng(0)))
    for method in ("act(state)", "observe(state, action, reward, next_state)"):
        if not hasattr(learner, method.partition("(")[0]):
            raise InputError(f"the learner of {spec} needs a method {method}")
    return agent


def _bounds(agents: dict[str, Agent], mdp: TabularMDP, times: Ints) -> list[Row]:
    """One for each theorem. Where several agents share one, it is the weakest of their bounds."""
    if not any(map(bounding, agents)):
        agents = {YARDSTICK: named_agent(YARDSTICK)}
    rows: dict[Claim, Row] = {}
    for spec, agent in agents.items():
        for claim in bounding(spec):
            row = _bound(claim, spec, agent, mdp, times)
            rows[claim] = max(rows.get(claim, row), row, key=lambda row: row["bound"])
    return list(rows.values())


@np.errstate(all="ignore")
def _bound(claim: Claim, spec: str, agent: Agent, mdp: TabularMDP, times: Ints) -> Row:
    """A bound such as √(T ln ln T) has no value at the first checkpoints."""
    assert claim.bound is not None
    values, curve = claim.bound.values_on(mdp, agent), claim.bound.at(times, mdp, agent)
    if not np.isfinite(curve[-1]):
        raise InputError(f"the bound of {claim.id} is {spell(curve[-1])} for {spec} at T = {times[-1]:,}")
    return {
        "claim": claim.id,
        "source": claim.source or claim.id,
        "agent": spec,
        "p": values.get("p"),
        "bound": float(curve[-1]),
        "informative_from": claim.bound.informative_from(**values),
        "bound_curve": [float(bound) if np.isfinite(bound) else None for bound in curve],
    }


def _curve(mdp: TabularMDP, times: Ints, job: tuple[str, int]) -> Floats | None:
    with as_the_users(job[0]), threadpool_limits(1):  # So that the number of workers changes no result.
        return rollout(named_agent(job[0]), mdp, int(times[-1]), job[1], checkpoints=times).regret_curve


def print_runs(console: Console, document: Row) -> None:
    table = plain_table("agent", "seeds", "γ-regret", "95% interval", "per step")
    for spec, runs in document["agents"].items():
        regrets, mean = runs["regrets"], np.mean(runs["regrets"])
        table.add_row(
            spec, str(len(regrets)), f"{mean:,.1f}", interval(regrets), f"{mean / document['steps']:.3g}"
        )
    console.print(table)
    for bound in document["bounds"]:
        console.print("", *_verdict_on(bound, document["steps"], document["worst_regret"]), sep="\n")
    for note in document["notes"]:
        console.print(note)


def _verdict_on(row: Row, steps: int, worst: float) -> Iterator[str]:
    bound, horizon = row["bound"], row["informative_from"]
    if bound >= steps:
        says = "vacuous, since no regret exceeds T"
    elif bound >= worst:
        says = f"vacuous, since the worst policy loses {worst:,.0f}"
    else:
        says = "informative"
    yield f"At T = {steps:,}, {row['source']} bounds the regret of {row['agent']} by {bound:,.0f}: {says}."
    yield (
        f"The bound is informative from T = {horizon:,} at the earliest."
        if horizon
        else "It is informative at no T."
    )


def plot_runs(document: Row, path: Path) -> None:
    from ..reports import plots

    curves = {spec: np.array(runs["curves"]) for spec, runs in document["agents"].items()}
    bands = {spec: (curve.mean(axis=0), half_interval(curve)) for spec, curve in curves.items()}
    bounds = {
        f"{row['source']}, for {row['agent']}": np.array(row["bound_curve"], float)
        for row in document["bounds"]
    }
    times = np.array(document["checkpoints"])
    rate = 1 if (worst := document["worst_regret"]) is None else worst / times[-1]
    vacuous = np.min(list(bounds.values()), axis=0) >= rate * times
    plots.save(plots.regret_against_bounds(times, bands, bounds, vacuous), path)
