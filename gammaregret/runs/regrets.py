"""Agents on one MDP over many seeds, beside the bounds that apply to them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from .._base import limits
from .._base.checks import Ints
from .._base.errors import InputError
from .._base.files import Json
from .._base.threads import one_thread
from .._base.workers import run_all
from ..algorithms import Agent, Run, rollout
from ..algorithms.running.learners import learner_for, own_loop
from ..algorithms.running.loop import PYTHON_STEP
from ..algorithms.running.protocol import require_learnable, task_for
from ..collection.agents import as_the_users, named_agent, options_of
from ..collection.inputs import setting_fields
from ..collection.loading import unload
from ..mdps import TabularMDP
from ..theory.quantities import worst_regret
from .bounds import Curve, Withheld, bounds_of

LONG = 30_000_000  # Compiled steps


def is_long(spec: str, steps: int) -> bool:
    """Whether workers should start without waiting to see how long a first run takes."""
    return steps * (PYTHON_STEP if "::" in spec else 1) > LONG


def absorption_note(steps: Sequence[int | None]) -> str:
    """From the `absorbed_at` of each run."""
    if not (absorbed := [step for step in steps if step is not None]):
        return ""
    return (
        f"{len(absorbed):,} of {len(steps):,} runs were absorbed, at a median step of "
        f"{np.median(absorbed):,.0f}, in states with no way back. Their regret does not say how well the "
        "agent learns: for a task that ends, use episodes."
    )


@dataclass(frozen=True, eq=False)
class Regrets:
    mdp: TabularMDP
    checkpoints: Ints
    runs: dict[str, list[Run]]  # By agent and seed
    bounds: list[Curve]
    withheld: list[Withheld]
    worst: float | None  # The regret of the worst policy, if some bound is below T.
    notes: list[str]

    def to_json(self) -> Json:
        bounds = [
            {
                "claim": each.claim,
                "source": each.source,
                "agent": each.agent,
                "p": each.p,
                "own_constants": bool(options_of(each.agent)),
                "bound": float(each.values[-1]),
                "informative_from": each.informative_from,
                "bound_curve": [value if np.isfinite(value) else None for value in each.values.tolist()],
            }
            for each in self.bounds
        ]
        first = bounds[0] if bounds else {}
        agents = {
            spec: {
                "regrets": [run.regret for run in runs],
                "curves": np.array([run.regret_curve for run in runs]).tolist(),
                "pseudo_regrets": [run.pseudo_regret for run in runs],
                "absorbed_at": [run.absorbed_at for run in runs],
            }
            for spec, runs in self.runs.items()
        }
        return {
            "format": 1,
            "states": self.mdp.n_states,
            "actions": self.mdp.n_actions,
            **setting_fields(self.mdp.setting),
            "steps": int(self.checkpoints[-1]),
            "notes": self.notes,
            **{key: first.get(key) for key in ("p", "bound", "informative_from", "bound_curve")},
            "checkpoints": self.checkpoints.tolist(),
            "bounds": bounds,
            "withheld": list(map(asdict, self.withheld)),
            "worst_regret": self.worst,
            "agents": agents,
        }


def run_agents(mdp: TabularMDP, specs: Sequence[str], steps: int, seeds: int, workers: int | None) -> Regrets:
    limits.require_at_most(seeds * len(set(specs)), limits.RUNS, "--seeds times the number of agents")
    agents = {spec: _tried(spec, mdp, steps) for spec in specs}
    times = np.unique(np.append(np.geomspace(1, steps, 100).astype(np.int64)[:-1], steps))
    found = [each for spec, agent in agents.items() for each in bounds_of(spec, agent, mdp, times)]
    bounds = _weakest([each for each in found if isinstance(each, Curve)])
    unload()
    jobs = [(spec, seed) for spec in agents for seed in range(seeds)]
    long = any(is_long(spec, steps) for spec in agents)
    done = iter(run_all("runs", partial(_run, mdp, times), jobs, workers, long))
    runs = {spec: [next(done) for _ in range(seeds)] for spec in agents}
    worst = worst_regret(mdp, steps) if any(each.values[-1] < steps for each in bounds) else None
    notes = [f"{spec}: {note}" for spec in runs for note in _notes(spec, runs[spec]) if note]
    withheld = [each for each in found if isinstance(each, Withheld)]
    return Regrets(mdp, times, runs, bounds, withheld, worst, [*mdp.notes, *notes])


def _tried(spec: str, mdp: TabularMDP, steps: int) -> Agent:
    """What an agent refuses, it refuses before the work."""
    with as_the_users(spec):
        agent = named_agent(spec)
        if not (callable(agent) or own_loop(agent)):
            raise InputError(f"{spec} is no agent: give its class a task, as in __init__(self, task)")
        require_learnable(agent, mdp)
        learner = learner_for(agent, task_for(mdp, steps, np.random.default_rng(0)))
    for method in ("act(state)", "observe(state, action, reward, next_state)"):
        if not hasattr(learner, method.partition("(")[0]):
            raise InputError(f"the learner of {spec} needs a method {method}")
    return agent


def _weakest(curves: Sequence[Curve]) -> list[Curve]:
    """One for each theorem, where several agents share one."""
    shared: dict[tuple[str, str], list[Curve]] = {}
    for curve in curves:
        shared.setdefault((curve.agent.rpartition("::")[0], curve.claim), []).append(curve)
    return [max(group, key=lambda curve: curve.values[-1]) for group in shared.values()]


def _run(mdp: TabularMDP, times: Ints, job: tuple[str, int]) -> Run:
    spec, seed = job
    agent = named_agent(spec)  # First, since the limit holds only for libraries that are loaded.
    with as_the_users(spec), one_thread():  # So that the number of workers changes no result.
        return rollout(agent, mdp, int(times[-1]), seed, checkpoints=times)


def _notes(spec: str, runs: Sequence[Run]) -> Iterator[str]:
    if len(runs) > 1 and len({run.regret for run in runs}) == 1:
        advice = " A random agent should draw from task.rng." * ("::" in spec)
        yield f"every seed gave the same regret, so there is no interval.{advice}"
    yield absorption_note([run.absorbed_at for run in runs])
