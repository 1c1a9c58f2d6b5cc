"""Whether an agent is the algorithm that it is meant to be. The reference sees the agent's own trajectory."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats
from ..._base.errors import InputError
from ...algorithms import Agent, Learner, Stretch, Task, watch
from ...algorithms.running.compiling import step_by_step
from ...algorithms.running.generators import position
from ...algorithms.running.learners import learner_for, seeding
from ...algorithms.running.protocol import task_for
from ...mdps import TabularMDP
from ..checking import check
from ..checking.instances.engines import pilot
from ..statements import Budget, Claim, Comparison, all_of, equal
from ..statements.claims import Arguments
from ..strategies import reals
from .protocol import by_its_methods, claim_about, follows_the_protocol

VALUES = "q_values[state, action] before acting, yours against the reference's"
ONLY_VALUES = (
    "The reference is randomized, so only values were compared: how the agent explores is unchecked."
)
ALL_TIED = (
    "The reference has no q_values, and by the agent's own all actions always tied, so any choice would "
    "pass. Give the reference q_values."
)
UNFIT = "like= needs a deterministic reference, or one whose q_values follow from the transitions alone"


def behaves_like(
    agent: Agent,
    reference: Agent,
    mdps: st.SearchStrategy[TabularMDP],
    tolerance: float,
    randomized: bool,
    longest: int = 1,
    examples: Sequence[Arguments] = (),
) -> Claim:
    @claim_about(
        agent,
        "like",
        over={"mdp": mdps, "steps": lambda mdp: _lengths(mdp, longest)},
        examples=examples,
        budget=Budget(instances=400, trials=800, steps=40_000_000),
        arithmetic="float",  # It compares two programs, to a tolerance of its own.
    )
    def likeness(
        mdp: TabularMDP, steps: int, rng: np.random.Generator, planned: int | None = None
    ) -> Iterator[Comparison]:
        """The agent's values are the reference's, and so are its actions unless the reference is randomized.

        Another choice among tied actions is legal.
        """
        follower, runs = _Follower(reference, mdp, planned or steps), []
        shows_values = hasattr(_Follower(agent, mdp, planned or steps).learner, "q_values")
        for run in watch(by_its_methods(agent, planned), mdp, steps, rng, tables=shows_values):
            actions, expected = follower.follow(run)
            values = run.before["q"] if shows_values else None
            if not randomized:
                yield _against(run, values, actions, expected, tolerance)
                continue
            runs.append((run, expected))
            comparison = equal(run.before["q"], expected, tolerance=tolerance, steps=run.steps, label=VALUES)
            if comparison.broken:
                _require_the_same(_Follower(reference, mdp, planned or steps, seed=1), runs)
            yield comparison

    return likeness


def _lengths(mdp: TabularMDP, longest: int) -> st.SearchStrategy[int]:
    """Most runs are short. Some slips show only once a pair has had thousands of visits."""
    late = (longest - 1) / mdp.n_states**0.5
    return st.tuples(st.integers(0, 3), reals()).map(
        lambda drawn: round(300 ** drawn[1] if drawn[0] < 3 else 1 + drawn[1] * late)
    )


class _Follower:
    """A learner that is fed another's steps."""

    def __init__(self, agent: Agent, mdp: TabularMDP, steps: int, seed: int = 0):
        rng = np.random.default_rng(seed)
        self._states, self._seeded = range(mdp.n_states), seeding(agent, rng)
        with self._seeded():
            self.learner: Any = step_by_step(learner_for(agent, task_for(mdp, steps, rng)))

    def follow(self, run: Stretch) -> tuple[list[int], Floats]:
        """Before each step, the action that it would take, and its values if it has any."""
        actions, values = [], []
        path = run.states.tolist(), run.actions.tolist(), run.rewards.tolist(), run.next_states.tolist()
        with self._seeded():
            for step in zip(*path, strict=True):
                if hasattr(self.learner, "q_values"):
                    values.append([np.array(self.learner.q_values(s), np.float64) for s in self._states])
                actions.append(self.learner.act(step[0]))
                self.learner.observe(*step)
        return actions, np.array(values)


def _against(
    run: Stretch, values: Floats | None, actions: list[int], expected: Floats, tolerance: float
) -> Comparison:
    parts = []
    if expected.size and values is not None:
        parts.append(equal(values, expected, tolerance=tolerance, steps=run.steps, label=VALUES))
    judge = expected if expected.size else values  # Of which actions tie.
    if judge is None:
        return equal(run.actions, actions, steps=run.steps, label="your action against the reference's")
    rows = np.arange(len(actions))
    offered = judge[rows, run.states]
    yours, theirs = offered[rows, run.actions], offered[rows, actions]
    all_tied = np.isclose(offered, theirs[:, None], rtol=tolerance, atol=tolerance).all(axis=1)
    # An agent whose own values make every action legal has shown nothing.
    free = None if expected.size else np.where(all_tied, theirs, -np.inf)
    choices = partial(equal, yours, theirs, free, tolerance=tolerance, steps=run.steps)
    t = (choices().step or 0) - run.steps[0]
    both = f"your action {run.actions[t]} and the reference's {actions[t]}"
    label = f"in state {run.states[t]}, the values of {both}"
    return all_of(*parts, choices(label=label))


def _require_the_same(twin: _Follower, runs: Sequence[tuple[Stretch, Floats]]) -> None:
    """A reference whose random numbers reach its values would differ from a perfect copy of itself."""
    if not all(np.array_equal(twin.follow(run)[1], values, equal_nan=True) for run, values in runs):
        raise InputError(f"{UNFIT}, and this one's are randomized too")


def in_single_precision(mdps: st.SearchStrategy[TabularMDP], *agents: Agent | None) -> bool:
    drawn = islice(pilot(st.fixed_dictionaries({"mdp": mdps}), 10), 1)
    learners = [_Follower(agent, each["mdp"], 1).learner for each in drawn for agent in agents if agent]
    return any(np.asarray(it.q_values(0)).dtype == np.float32 for it in learners if hasattr(it, "q_values"))


def is_randomized(reference: Agent, mdps: st.SearchStrategy[TabularMDP]) -> bool:
    """Raises InputError if nothing could be told from a comparison with it."""
    made: list[tuple[Learner, np.random.Generator, object]] = []

    def recorded(task: Task) -> Learner:
        assert task.rng is not None
        start = position(task.rng)
        made.append((learner_for(reference, task), task.rng, start))
        return made[-1][0]

    if error := check(follows_the_protocol(recorded, mdps, needs_values=False), witnesses=None).error:
        raise InputError(
            f"like= needs a deterministic reference, or a seeded one, that follows the protocol: {error}"
        )
    if any(getattr(learner, "acts_alone", False) for learner, _, _ in made):
        raise InputError(
            "like= needs a reference with act and observe: learn(env) cannot be fed another's steps"
        )
    if all(position(rng) == start for _, rng, start in made):
        return False
    if not hasattr(made[0][0], "q_values"):
        raise InputError(f"{UNFIT}, and this one is randomized and has none")
    learns = False
    for drawn in pilot(st.fixed_dictionaries({"mdp": mdps}), 10):
        for run in watch(by_its_methods(reference), drawn["mdp"], 200):
            learns |= not np.array_equal(run.before["q"][0], run.after["q"][-1])
            _require_the_same(_Follower(reference, drawn["mdp"], 200, seed=1), [(run, run.before["q"])])
    if not learns:
        raise InputError(f"{UNFIT}, and this one is randomized, with values that do not change")
    return True
