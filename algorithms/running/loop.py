"""T steps of interaction with a tabular MDP: Liu (2022), Algorithm 1, in any setting."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._base.checks import Floats, Ints, finite_array
from ..._base.errors import InputError
from ...mdps import TabularMDP
from .compiled import CompiledLearner, allocate, jit, specialized
from .compiling import NeedsPython, Packed, is_compiled
from .dynamics import Dynamics, Optimum, Path, count_all_regrets, count_regrets, dynamics_of, respond
from .learners import learner_for, seeding
from .meter import meter
from .protocol import (
    Agent,
    Learner,
    ValuedLearner,
    explaining_none,
    index,
    name_of,
    require_learnable,
    task_for,
)
from .traits import absorbing_states

Seed = int | np.random.Generator

STRETCH = 8192  # The most steps between two returns to Python.
STRETCH_WORK = 2**27  # Fewer, where steps are dear, so that Ctrl-C is heard,
STRETCH_BYTES = 2**21  # or where the watched tables are large.
PACKED_STRETCH = 32768  # More for a `@compiled` learner, which is packed anew for each.
PYTHON_STEP = 100  # On the meter, a step of a Python learner counts as this many compiled ones.


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive steps of a run. Every array has one entry for each step."""

    steps: Ints  # t, from 1
    states: Ints
    actions: Ints
    rewards: Floats
    next_states: Ints  # As the learner saw them, though after an episode the run goes on from the start.
    regret: Floats  # Of steps 1 to t, as in `Run`
    before: NDArray[np.void]  # The learner's tables by name, as step t found them
    after: NDArray[np.void]  # and as it left them.
    pseudo_regret: Floats


@dataclass(frozen=True, eq=False)
class Run:
    """`regret` counts the rewards received, and `pseudo_regret` the actions taken, Σ V*(s_t) − Q*(s_t, a_t).

    The regret is Σ (1 − γ)V*(s_t) − r_t if discounted (Liu, 2022, §2.2), V*(start) − Σr for each episode, or
    T · gain − Σr. A record has one entry for each step; `final_state` is s_{T+1}.
    """

    regret: float
    final_state: int
    regret_curve: Floats | None = None
    states: Ints | None = None
    actions: Ints | None = None
    rewards: Floats | None = None
    pseudo_regret: float = 0.0
    pseudo_regret_curve: Floats | None = None
    absorbed_at: int | None = None  # The step that led into a set of states with no way back to the start.


def rollout(
    agent: Agent,
    mdp: TabularMDP,
    steps: int,
    seed: Seed = 0,
    *,
    record: bool = False,
    checkpoints: ArrayLike | None = None,
) -> Run:
    """Run `agent` from state 0, or from `mdp.start` where its source names another.

    `record` keeps the trajectory, and `checkpoints` both regrets at those steps.
    """
    stretches = watch(agent, mdp, steps, seed, tables=False)
    times = finite_array("checkpoints", [] if checkpoints is None else checkpoints)
    if times.ndim != 1 or not np.all((times >= 0) & (times <= steps) & (times % 1 == 0)):
        raise InputError(f"checkpoints must be a list of whole numbers from 0 to steps, which is {steps}")
    order = np.argsort(times)
    times = times[order].astype(np.int64)
    curve, pseudo_curve = np.zeros((2, len(times)))
    kept = steps if record else 0
    states, actions, rewards = np.empty(kept, np.int64), np.empty(kept, np.int64), np.empty(kept)
    regret, pseudo_regret, state = 0.0, 0.0, mdp.start
    absorbing, absorbed_at = absorbing_states(mdp), None
    for stretch in stretches:
        first, last = stretch.steps[0], stretch.steps[-1]
        regret, pseudo_regret = float(stretch.regret[-1]), float(stretch.pseudo_regret[-1])
        state = int(stretch.next_states[-1])
        if absorbed_at is None and absorbing[state]:
            absorbed_at = int(first + absorbing[stretch.next_states].argmax())
        due = slice(*times.searchsorted([first, last + 1]))
        curve[order[due]] = stretch.regret[times[due] - first]
        pseudo_curve[order[due]] = stretch.pseudo_regret[times[due] - first]
        if record:
            span = slice(first - 1, last)
            states[span], actions[span], rewards[span] = stretch.states, stretch.actions, stretch.rewards
        del stretch  # Before the next is made, so that only one is ever held.
    run = Run(regret, state, pseudo_regret=pseudo_regret, absorbed_at=absorbed_at)
    if checkpoints is not None:
        run = replace(run, regret_curve=curve, pseudo_regret_curve=pseudo_curve)
    return replace(run, states=states, actions=actions, rewards=rewards) if record else run


def watch(
    agent: Agent, mdp: TabularMDP, steps: int, seed: Seed = 0, *, tables: bool = True
) -> Iterator[Stretch]:
    """The run of `rollout`, a stretch at a time, so that every step can be seen and none need be stored.

    A shipped agent names its tables in its docstring. Any other learner has one, `q`, from its `q_values`.
    A generator given as `seed` is left untouched unless the MDP or the agent is random.
    """
    require_learnable(agent, mdp)
    rng = np.random.default_rng(seed)
    mdp_rng = None if mdp.deterministic else np.random.default_rng(rng.integers(2**63))
    seeded = seeding(agent, rng)
    with seeded():
        learner = learner_for(agent, task_for(mdp, steps, rng))
    if isinstance(learner, CompiledLearner):  # Compiled code checks no bounds.
        if (shape := (learner.task.n_states, learner.task.n_actions)) != mdp.available.shape:
            raise InputError(f"the learner is for (S, A) = {shape}, not the MDP's {mdp.available.shape}")
    elif tables and not hasattr(learner, "q_values"):
        raise InputError(f"{type(learner).__name__} has no q_values to watch: add it, or pass tables=False")
    meter.require_room(steps * step_cost(learner, tables))
    return _stretches(learner, mdp, steps, mdp_rng, tables, seeded)


def step_cost(learner: Learner, tables: bool = False) -> int:
    """A `@compiled` learner that is watched runs as Python, since its `q_values` are asked at every step."""
    return 1 if isinstance(learner, CompiledLearner) or (is_compiled(learner) and not tables) else PYTHON_STEP


def _stretches(
    learner: Learner,
    mdp: TabularMDP,
    steps: int,
    mdp_rng: np.random.Generator | None,
    tables: bool,
    seeded: Callable[[], AbstractContextManager[None]],
) -> Iterator[Stretch]:
    dynamics, optimum = dynamics_of(mdp)
    compiled = learner if isinstance(learner, CompiledLearner) else None
    memory = allocate() if not tables else compiled.memory if compiled else allocate(q=mdp.available.shape)
    words = np.frombuffer(memory.data, np.float64) if tables else np.empty(0)
    most = min(STRETCH_WORK // (compiled.work if compiled else 1), STRETCH_BYTES // max(words.nbytes, 1))
    length = PACKED_STRETCH if is_compiled(learner) and not tables else max(1, min(STRETCH, most))
    state, regret, pseudo_regret = mdp.start, 0.0, 0.0
    noise = np.zeros((min(length, steps), 2))
    for done in range(0, steps, length):
        n = min(length, steps - done)
        snapshots = np.empty(n + 1, memory.dtype)
        path = Path(
            first_stage=done % (dynamics.horizon or 1),
            noise=noise[:n] if mdp_rng is None else mdp_rng.random(out=noise[:n]),
            states=np.empty(n + 1, np.int64),
            actions=np.empty(n, np.int64),
            rewards=np.empty(n),
            next_states=np.empty(n, np.int64),
            regrets=np.empty(n + 1),
            pseudo_regrets=np.empty(n + 1),
            snapshots=snapshots.view(np.float64).reshape(n + 1, -1) if tables else np.empty((n + 1, 0)),
        )
        path.states[0], path.regrets[0], path.pseudo_regrets[0] = state, regret, pseudo_regret
        meter.steps += n * step_cost(learner, tables)
        with seeded():
            if compiled:
                loop = _compiled_loop(compiled.choose, compiled.update, dynamics.horizon > 0)
                loop(compiled.tables, words, dynamics, optimum, path)
            elif tables or not (
                is_compiled(learner) and _ran_compiled(learner, dynamics, optimum, path, done)
            ):
                with explaining_none(mdp.setting):
                    _python_loop(learner, dynamics, path, done)
                count_all_regrets(optimum, path)
        state, regret, pseudo_regret = path.states[-1], path.regrets[-1], path.pseudo_regrets[-1]
        yield Stretch(
            np.arange(done + 1, done + n + 1),
            path.states[:-1],
            path.actions,
            path.rewards,
            path.next_states,
            path.regrets[1:],
            snapshots[:-1],
            snapshots[1:],
            path.pseudo_regrets[1:],
        )
        del snapshots, path


def _ran_compiled(learner: Learner, dynamics: Dynamics, optimum: Optimum, path: Path, done: int) -> bool:
    def play(program: Any, this: object) -> None:
        _compiled_loop(program.act, program.observe, dynamics.horizon > 0)(
            this, np.empty(0), dynamics, optimum, path
        )

    try:
        Packed(learner).run(play)
    except NeedsPython as error:
        if done:  # Many agents divide by a count of 0 at first, and that costs little.
            warnings.warn(f"{name_of(learner)} is @compiled, but runs as Python, since {error}", stacklevel=1)
        meter.steps += len(path.actions) * (PYTHON_STEP - 1)
        meter.require_room(0)
        return False
    return True


@cache
def _compiled_loop(
    act: Callable[..., Any], observe: Callable[..., None], episodic: bool
) -> Callable[..., None]:
    @jit
    def loop(tables: object, memory: Floats, dynamics: Dynamics, optimum: Optimum, path: Path) -> None:
        stage, noise, states, actions, rewards, next_states, _, _, snapshots = path
        state = states[0]
        for t in range(len(states)):
            for word in range(len(memory)):
                snapshots[t, word] = memory[word]
            if t == len(actions):
                break
            stage = stage if episodic else 0  # Settled in compiling, so other runs pay nothing for episodes.
            action: Any = np.int64(act(tables, state))
            if not 0 <= action < dynamics.rewards.shape[2]:
                raise ValueError("the agent chose an action out of range")
            reward, next_state, later, onward = respond(
                dynamics, stage, state, action, noise[t, 0], noise[t, 1]
            )
            onward = onward if episodic else next_state
            observe(tables, state, action, reward, next_state)
            actions[t], rewards[t], next_states[t], states[t + 1] = action, reward, next_state, onward
            count_regrets(optimum, path, t, stage)
            stage, state = later, onward

    return loop


def _python_loop(learner: Learner, dynamics: Dynamics, path: Path, done: int) -> None:
    stage, noise, states, actions, rewards, next_states, _, _, snapshots = path
    _, n_states, n_actions = dynamics.rewards.shape
    state, t = int(states[0]), 0
    response = specialized(respond, dynamics, 0, 0, 0, 0.0, 0.0)

    def snapshot(row: int) -> None:
        if snapshots.size:
            snapshots[row] = np.ravel([cast(ValuedLearner, learner).q_values(s) for s in range(n_states)])

    try:
        snapshot(0)
        for t, (for_reward, for_state) in enumerate(noise.tolist()):
            action = index("action that act() returns", learner.act(state), n_actions)
            reward, next_state, stage, onward = response(
                dynamics, stage, state, action, for_reward, for_state
            )
            learner.observe(state, action, reward, next_state)
            actions[t], rewards[t], next_states[t], states[t + 1] = action, reward, next_state, onward
            snapshot(t + 1)
            state = onward
    except Exception as error:
        error.add_note(f"at step {done + t + 1}, in state {state}")
        raise
