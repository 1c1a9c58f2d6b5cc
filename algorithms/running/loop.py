"""T steps of interaction with a tabular MDP: Liu (2022), Algorithm 1, and the γ-regret of §2.2."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ..._base.checks import Floats, Ints, finite_array
from ..._base.errors import InputError
from ...mdps import TabularMDP, solve
from .compiled import CompiledLearner, allocate, jit, specialized
from .meter import TooLong, meter
from .protocol import Agent, Learner, Task, ValuedLearner, index

Seed = int | np.random.Generator

STRETCH = 8192  # The most steps between two returns to Python.
STRETCH_WORK = 2**27  # Fewer, where steps are dear, so that Ctrl-C is heard,
STRETCH_BYTES = 2**21  # or where the watched tables are large.
PYTHON_STEP = 100  # On the meter, a step of a Python learner counts as this many compiled ones.


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive steps of a run. Every array has one entry for each step."""

    steps: Ints  # t, from 1
    states: Ints
    actions: Ints
    rewards: Floats
    next_states: Ints
    regret: Floats  # Regret_γ(t)
    before: NDArray[np.void]  # The learner's tables by name, as step t found them
    after: NDArray[np.void]  # and as it left them.


@dataclass(frozen=True, eq=False)
class Run:
    """The γ-regret of a run. A record has one entry for each step; `final_state` is s_{T+1}."""

    regret: float
    final_state: int
    regret_curve: Floats | None = None
    states: Ints | None = None
    actions: Ints | None = None
    rewards: Floats | None = None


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

    `record` keeps the trajectory, and `checkpoints` the regret at those steps.
    """
    stretches = watch(agent, mdp, steps, seed, tables=False)
    times = finite_array("checkpoints", [] if checkpoints is None else checkpoints)
    if times.ndim != 1 or not np.all((times >= 0) & (times <= steps) & (times % 1 == 0)):
        raise InputError(f"checkpoints must be a list of whole numbers from 0 to steps, which is {steps}")
    order = np.argsort(times)
    times = times[order].astype(np.int64)
    curve = np.zeros(len(times))
    kept = steps if record else 0
    states, actions, rewards = np.empty(kept, np.int64), np.empty(kept, np.int64), np.empty(kept)
    regret, state = 0.0, mdp.start
    for stretch in stretches:
        first, last = stretch.steps[0], stretch.steps[-1]
        regret, state = float(stretch.regret[-1]), int(stretch.next_states[-1])
        due = slice(*times.searchsorted([first, last + 1]))
        curve[order[due]] = stretch.regret[times[due] - first]
        if record:
            span = slice(first - 1, last)
            states[span], actions[span], rewards[span] = stretch.states, stretch.actions, stretch.rewards
        del stretch  # Before the next is made, so that only one is ever held.
    trajectory = (states, actions, rewards) if record else ()
    return Run(regret, state, None if checkpoints is None else curve, *trajectory)


def watch(
    agent: Agent, mdp: TabularMDP, steps: int, seed: Seed = 0, *, tables: bool = True
) -> Iterator[Stretch]:
    """The run of `rollout`, a stretch at a time, so that every step can be seen and none need be stored.

    A shipped agent names its tables in its docstring. Any other learner has one, `q`, from its `q_values`.
    A generator given as `seed` is left untouched unless the MDP or the agent is random.
    """
    mdp.require_unit_rewards("an agent needs rewards in [0, 1]")
    rng = np.random.default_rng(seed)
    nature = None if mdp.deterministic else np.random.default_rng(rng.integers(2**63))
    task = Task(n_states=mdp.n_states, n_actions=mdp.n_actions, gamma=mdp.gamma, steps=steps, rng=rng)
    learner = agent(task)
    if isinstance(learner, CompiledLearner):  # Compiled code checks no bounds.
        if (shape := (learner.task.n_states, learner.task.n_actions)) != mdp.rewards.shape:
            raise InputError(f"the learner is for (S, A) = {shape}, not the MDP's {mdp.rewards.shape}")
    elif tables and not hasattr(learner, "q_values"):
        raise InputError(f"{type(learner).__name__} has no q_values to watch: add it, or pass tables=False")
    if (reading := meter.steps + steps * step_cost(learner)) > meter.limit:
        raise TooLong(reading)
    return _stretches(learner, mdp, steps, nature, tables)


def step_cost(learner: Learner) -> int:
    return 1 if isinstance(learner, CompiledLearner) else PYTHON_STEP


class _World(NamedTuple):
    starts: Ints  # Pair z leads to successors[starts[z]:starts[z + 1]]
    successors: Ints
    cumulative: Floats  # with these cumulative probabilities.
    rewards: Floats
    bernoulli: bool
    rates: Floats  # (1 − γ)V*


class _Path(NamedTuple):
    noise: Floats  # Two uniform numbers for each step.
    states: Ints
    actions: Ints
    rewards: Floats
    regrets: Floats  # Like `states`, it starts with what the last stretch left.
    snapshots: Floats


_worlds: WeakKeyDictionary[TabularMDP, _World] = WeakKeyDictionary()


def _world(mdp: TabularMDP) -> _World:
    if mdp not in _worlds:
        matrix = sparse.csr_array(mdp.matrix)
        starts, cumulative = matrix.indptr.astype(np.int64), matrix.data.copy()
        _accumulate_rows(starts, cumulative)
        rates = (1 - mdp.gamma) * solve(mdp).values
        successors = matrix.indices.astype(np.int64)
        _worlds[mdp] = _World(starts, successors, cumulative, mdp.rewards, mdp.bernoulli, rates)
    return _worlds[mdp]


@jit
def _accumulate_rows(starts: Ints, probabilities: Floats) -> None:
    for row in range(len(starts) - 1):
        for entry in range(starts[row] + 1, starts[row + 1]):
            probabilities[entry] += probabilities[entry - 1]


@jit
def _respond(
    world: _World, state: int, action: int, for_reward: float, for_state: float
) -> tuple[float, int]:
    """Line 4: r_t ~ R(s_t, a_t) and s_{t+1} ~ P(s_t, a_t), from two uniform numbers."""
    mean = world.rewards[state, action]
    reward = (1.0 if for_reward < mean else 0.0) if world.bernoulli else mean
    pair = state * world.rewards.shape[1] + action
    entry, count = world.starts[pair], world.starts[pair + 1] - world.starts[pair]
    while count > 1:  # A binary search with no branch on the random number, which none could predict.
        half = count // 2
        entry += half * (world.cumulative[entry + half - 1] <= for_state)
        count -= half
    return reward, world.successors[entry]


def _stretches(
    learner: Learner, mdp: TabularMDP, steps: int, nature: np.random.Generator | None, tables: bool
) -> Iterator[Stretch]:
    world = _world(mdp)
    compiled = learner if isinstance(learner, CompiledLearner) else None
    memory = allocate() if not tables else compiled.memory if compiled else allocate(q=mdp.rewards.shape)
    words = np.frombuffer(memory.data, np.float64) if tables else np.empty(0)
    most = min(STRETCH_WORK // (compiled.work if compiled else 1), STRETCH_BYTES // max(words.nbytes, 1))
    length = max(1, min(STRETCH, most))
    state, regret = mdp.start, 0.0
    noise = np.zeros((min(length, steps), 2))
    for done in range(0, steps, length):
        n = min(length, steps - done)
        snapshots = np.empty(n + 1, memory.dtype)
        path = _Path(
            noise=noise[:n] if nature is None else nature.random(out=noise[:n]),
            states=np.empty(n + 1, np.int64),
            actions=np.empty(n, np.int64),
            rewards=np.empty(n),
            regrets=np.empty(n + 1),
            snapshots=snapshots.view(np.float64).reshape(n + 1, -1) if tables else np.empty((n + 1, 0)),
        )
        path.states[0], path.regrets[0] = state, regret
        meter.steps += n * step_cost(learner)
        if compiled:
            _compiled_loop(compiled.choose, compiled.update)(compiled.tables, words, world, path)
        else:
            _python_loop(learner, world, path, done)
        state, regret = path.states[-1], path.regrets[-1]
        yield Stretch(
            np.arange(done + 1, done + n + 1),
            path.states[:-1],
            path.actions,
            path.rewards,
            path.states[1:],
            path.regrets[1:],
            snapshots[:-1],
            snapshots[1:],
        )
        del snapshots, path


@cache
def _compiled_loop(act: Callable[..., int], observe: Callable[..., None]) -> Callable[..., None]:
    @jit
    def loop(tables: object, memory: Floats, world: _World, path: _Path) -> None:
        noise, states, actions, rewards, regrets, snapshots = path
        state, regret = states[0], regrets[0]
        for t in range(len(states)):
            for word in range(len(memory)):
                snapshots[t, word] = memory[word]
            if t == len(actions):
                break
            action = act(tables, state)
            if not 0 <= action < world.rewards.shape[1]:
                raise ValueError("the agent chose an action out of range")
            reward, next_state = _respond(world, state, action, noise[t, 0], noise[t, 1])
            observe(tables, state, action, reward, next_state)
            state, regret = next_state, regret + (world.rates[state] - reward)
            actions[t], rewards[t], states[t + 1], regrets[t + 1] = action, reward, state, regret

    return loop


def _python_loop(learner: Learner, world: _World, path: _Path, done: int) -> None:
    noise, states, actions, rewards, regrets, snapshots = path
    n_states, n_actions = world.rewards.shape
    state, t = int(states[0]), 0
    respond = specialized(_respond, world, 0, 0, 0.0, 0.0)

    def snapshot(row: int) -> None:
        if snapshots.size:
            snapshots[row] = np.ravel([cast(ValuedLearner, learner).q_values(s) for s in range(n_states)])

    try:
        snapshot(0)
        for t, (for_reward, for_state) in enumerate(noise.tolist()):
            action = index("action that act() returns", learner.act(state), n_actions)
            reward, next_state = respond(world, state, action, for_reward, for_state)
            learner.observe(state, action, reward, next_state)
            actions[t], rewards[t], states[t + 1] = action, reward, next_state
            snapshot(t + 1)
            state = next_state
    except Exception as error:
        error.add_note(f"at step {done + t + 1}, in state {state}")
        raise
    regrets[1:] = world.rates[states[:-1]] - rewards
    np.cumsum(regrets, out=regrets)
