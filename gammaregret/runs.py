"""Agents on one MDP over many seeds, beside the bound of Theorem 4.2.1."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from threadpoolctl import threadpool_limits

from .algorithms import DoubleQ, Task, rollout
from .inputs import named_agent
from .mdps import TabularMDP
from .report import half_interval, interval, plain_table
from .theory.liu.double_q_regret import REGRET, sizes
from .theory.quantities import worst_regret
from .workers import run_all


def run_agents(
    mdp: TabularMDP, specs: Sequence[str], steps: int, seeds: int, workers: int | None
) -> dict[str, Any]:
    agents = {spec: named_agent(spec) for spec in specs}
    for agent in agents.values():  # What an agent refuses, it refuses before the work.
        rng = np.random.default_rng(0)
        agent(Task(n_states=mdp.n_states, n_actions=mdp.n_actions, gamma=mdp.gamma, steps=steps, rng=rng))
    times = np.unique(np.append(np.geomspace(1, steps, 100).astype(np.int64)[:-1], steps))
    jobs = [(spec, seed) for spec in agents for seed in range(seeds)]
    curves = np.reshape(run_all("runs", partial(_curve, mdp, times), jobs, workers), (len(agents), seeds, -1))
    p = min((agent.p for agent in agents.values() if isinstance(agent, DoubleQ)), default=DoubleQ().p)
    bounds = REGRET(**sizes(mdp), T=times, p=p)
    return {
        "format": 1,
        "states": mdp.n_states,
        "actions": mdp.n_actions,
        "gamma": mdp.gamma,
        "steps": steps,
        "notes": list(mdp.notes),
        "p": p,
        "bound": float(bounds[-1]),
        "informative_from": REGRET.informative_from(**sizes(mdp), p=p),
        "checkpoints": times.tolist(),
        "bound_curve": bounds.tolist(),
        "agents": {
            spec: {"regrets": curve[:, -1].tolist(), "curves": curve.tolist()}
            for spec, curve in zip(agents, curves, strict=True)
        },
    }


def _curve(mdp: TabularMDP, times: Any, job: tuple[str, int]) -> Any:
    with threadpool_limits(1):  # So that the number of workers changes no result.
        return rollout(named_agent(job[0]), mdp, int(times[-1]), job[1], checkpoints=times).regret_curve


def print_runs(console: Console, document: dict[str, Any], mdp: TabularMDP) -> None:
    table = plain_table("agent", "seeds", "γ-regret", "95% interval", "per step")
    for spec, runs in document["agents"].items():
        regrets, mean = runs["regrets"], np.mean(runs["regrets"])
        table.add_row(
            spec, str(len(regrets)), f"{mean:,.1f}", interval(regrets), f"{mean / document['steps']:.3g}"
        )
    console.print(table)
    steps, bound, horizon = document["steps"], document["bound"], document["informative_from"]
    if bound >= steps:
        says = "vacuous, since no regret exceeds T"
    elif bound >= (worst := worst_regret(mdp, steps)):
        says = f"vacuous, since the worst policy loses {worst:,.0f}"
    else:
        says = "informative"
    console.print(f"\nAt T = {steps:,}, Theorem 4.2.1 bounds the regret of double-q by {bound:,.0f}: {says}.")
    console.print(
        f"The bound is informative from T = {horizon:,} at the earliest."
        if horizon
        else "It is informative at no T."
    )
    for note in document["notes"]:
        console.print(note)


def plot_runs(document: dict[str, Any], path: Path) -> None:
    from . import plots

    curves = {spec: np.array(runs["curves"]) for spec, runs in document["agents"].items()}
    bands = {spec: (curve.mean(axis=0), half_interval(curve)) for spec, curve in curves.items()}
    times, bounds = np.array(document["checkpoints"]), np.array(document["bound_curve"])
    plots.save(plots.regret_against_bound(times, bands, bounds, document["informative_from"]), path)
