"""Whether an agent is the algorithm that it is meant to be. The reference sees the agent's own trajectory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats
from ..._base.errors import InputError
from ...algorithms import Agent, Learner, Stretch, Task, watch
from ...algorithms.running.protocol import learner_for, task_for
from ...mdps import TabularMDP
from ..checking import check
from ..statements import Budget, Claim, Comparison, all_of, claim, equal
from ..statements.claims import Arguments
from ..strategies import reals
from .protocol import by_its_methods, claim_id, follows_the_protocol


def behaves_like(
    agent: Agent,
    reference: Agent,
    mdps: st.SearchStrategy[TabularMDP],
    tolerance: float,
    longest: int,
    examples: Sequence[Arguments] = (),
) -> Claim:
    _require_no_randomness(reference, mdps)

    @claim(
        claim_id(agent, "like"),
        over={"mdp": mdps, "steps": lambda mdp: _lengths(mdp, longest)},
        examples=examples,
        budget=Budget(instances=400, trials=800, steps=40_000_000),
        arithmetic="float",  # It compares two programs, to a tolerance of its own.
    )
    def likeness(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Iterator[Comparison]:
        """The agent's actions and values are the reference's. Another choice among tied actions is legal."""
        task = task_for(mdp, steps)
        shadow, shows_values = reference(task), hasattr(agent(_seeded(task)), "q_values")
        for run in watch(by_its_methods(agent), mdp, steps, rng, tables=shows_values):
            yield _against(shadow, run, run.before["q"] if shows_values else None, mdp, tolerance)

    return likeness


def _lengths(mdp: TabularMDP, longest: int) -> st.SearchStrategy[int]:
    """Most runs are short. Some slips show only once a pair has had thousands of visits."""
    late = (longest - 1) / mdp.n_states**0.5
    return st.tuples(st.integers(0, 3), reals()).map(
        lambda drawn: round(300 ** drawn[1] if drawn[0] < 3 else 1 + drawn[1] * late)
    )


def _against(
    shadow: Any, run: Stretch, values: Floats | None, mdp: TabularMDP, tolerance: float
) -> Comparison:
    actions, expected = [], []
    path = run.states.tolist(), run.actions.tolist(), run.rewards.tolist(), run.next_states.tolist()
    for step in zip(*path, strict=True):
        if hasattr(shadow, "q_values"):
            expected.append([np.array(shadow.q_values(state), np.float64) for state in range(mdp.n_states)])
        actions.append(shadow.act(step[0]))
        shadow.observe(*step)
    parts = []
    if expected and values is not None:
        label = "q_values[state, action] before acting, yours against the reference's"
        parts.append(equal(values, expected, tolerance=tolerance, steps=run.steps, label=label))
    judge = np.array(expected) if expected else values  # Of which actions tie.
    if judge is None:
        return equal(run.actions, actions, steps=run.steps, label="your action against the reference's")
    yours, theirs = (judge[np.arange(len(actions)), run.states, chosen] for chosen in (run.actions, actions))
    choices = equal(yours, theirs, tolerance=tolerance, steps=run.steps)
    t = (choices.step or 0) - run.steps[0]
    both = f"your action {run.actions[t]} and the reference's {actions[t]}"
    label = f"in state {run.states[t]}, the values of {both}"
    return all_of(*parts, replace(choices, label=label))


def _seeded(task: Task) -> Task:
    return replace(task, rng=np.random.default_rng(0))


def _require_no_randomness(reference: Agent, mdps: st.SearchStrategy[TabularMDP]) -> None:
    """A reference that flips its own coins would differ from a perfect copy of itself."""
    given: list[tuple[np.random.Generator, object]] = []

    def spied_on(task: Task) -> Learner:
        assert task.rng is not None
        given.append((task.rng, task.rng.bit_generator.state))
        return learner_for(reference, task)

    result = check(follows_the_protocol(spied_on, mdps, needs_values=False), witnesses=None)
    if any(rng.bit_generator.state != state for rng, state in given):
        raise InputError(
            "like= needs a deterministic reference, and this one is randomized: it draws from task.rng"
        )
    if result.error:
        raise InputError(f"like= needs a deterministic reference that follows the protocol: {result.error}")
