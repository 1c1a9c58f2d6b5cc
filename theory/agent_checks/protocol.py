"""Whether an object is an agent at all. A failure says what to change."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..._base.errors import InputError
from ...algorithms import Agent, Learner, Task, rollout, watch
from ...algorithms.running.compiling import is_compiled, step_by_step
from ...algorithms.running.learners import learner_for, own_loop
from ...algorithms.running.protocol import name_of
from ...mdps import TabularMDP
from ..statements import Budget, Claim, Comparison, claim, equal
from ..statements.claims import Statement

UNSEEDED = (
    "two runs from one seed differ: seed any generator of its own from task.rng, and keep tables in the "
    "learner that __init__ makes, not in its class or in a global"
)
METHODS = {"act": ["state"], "observe": ["state", "action", "reward", "next_state"], "q_values": ["state"]}


def claim_about(agent: Agent, what: str, **options: Any) -> Callable[[Statement], Claim]:
    """As `@claim`, but what differs between two runs is laid to the agent."""
    make = claim(f"agent/{name_of(agent)}/{what}", **options)
    return lambda function: replace(make(function), if_unseeded=UNSEEDED)


def by_its_methods(agent: Agent, planned: int | None = None) -> Agent:
    """It is watched through its `q_values`, though it acts in machine code. It is told of `planned` steps."""

    def learner(task: Task) -> Learner:
        made = step_by_step(learner_for(agent, replace(task, steps=planned) if planned else task))
        return SimpleNamespace(**{name: getattr(made, name) for name in METHODS if hasattr(made, name)})

    return learner


def follows_the_protocol(agent: Agent, mdps: st.SearchStrategy[TabularMDP], needs_values: bool) -> Claim:
    @claim_about(
        agent,
        "protocol",
        over={"mdp": mdps, "steps": st.integers(1, 40)},
        budget=Budget(instances=40, trials=40),
        arithmetic="float",
    )
    def protocol(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
        """The agent makes learners that act, observe, and do the same again from the same seed."""
        seed = int(rng.integers(2**63))
        learners: list[_Inspected] = []

        def inspected(task: Task) -> _Inspected:
            learners.append(_Inspected(agent, task, needs_values))
            return learners[-1]

        (one,), (other,) = (watch(inspected, mdp, steps, seed, tables=False) for _ in range(2))
        if learners[0].seen != learners[1].seen:
            raise InputError(UNSEEDED)
        if is_compiled(learners[0].learner):  # So far it ran as Python.
            rollout(agent, mdp, steps, seed)
        return equal(one.actions, other.actions)

    return protocol


class _Inspected:
    def __init__(self, agent: Agent, task: Task, needs_values: bool):
        if not (callable(agent) or own_loop(agent)):
            name = type(agent).__name__
            raise TypeError(f"an agent is called with a Task: pass the class {name}, not one of its learners")
        if not (takes(agent, 1) or own_loop(agent)):
            raise TypeError(
                "an agent is called with one Task: write __init__(self, task), or wrap it in a lambda"
            )
        self.learner, self._n_actions = learner_for(agent, task), task.n_actions
        self.seen: list[int | list[float]] = []
        for name, parameters in METHODS.items():
            method = getattr(self.learner, name, None)
            wanted = name != "q_values" or needs_values or method is not None
            if wanted and not takes(method, len(parameters)):
                kind = type(self.learner).__name__
                raise TypeError(
                    f"the learner, a {kind}, needs a method {name}(self, {', '.join(parameters)})"
                )

    def act(self, state: int) -> int:
        if hasattr(self.learner, "q_values"):
            values = self.learner.q_values(state)
            if np.shape(values) != (self._n_actions,) or np.isnan(np.asarray(values, np.float64)).any():
                raise InputError(
                    f"q_values(state) must give {self._n_actions} numbers and no NaN, not {values!r}"
                )
            self.seen.append(np.asarray(values).tolist())
        self.seen.append(action := self.learner.act(state))
        return action

    def observe(self, state: int, action: int, reward: float, next_state: int) -> None:
        self.learner.observe(state, action, reward, next_state)


def takes(function: Any, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:  # Also for what cannot be called.
        return False
    except ValueError:  # A built-in that shows no signature.
        pass
    return True
