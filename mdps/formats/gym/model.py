"""The MDP of a Gymnasium environment: its table, put through its wrappers and compared with its steps."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import Any

import numpy as np

from ...._base.errors import InputError
from ...environment import make_environment
from ...settings import Setting
from ...tabular import TabularMDP
from ..edges import mdp_of_edges
from .copies import copies, is_harmless, own_randomness, stock_class
from .ids import id_and_options, registered_limit
from .table import Table, table_of
from .trial import disagreement, starts_of
from .wrappers import through_wrappers

END = "end"  # The id of the state that follows an end.
# These follow their table and their `initial_state_distrib`.
FAITHFUL = {"FrozenLakeEnv", "CliffWalkingEnv", "TaxiEnv"}


def read_gym(source: Any, setting: Setting) -> TabularMDP:
    """From an environment, or from text such as `gym:FrozenLake-v1:is_slippery=false`."""
    if not isinstance(source, str):
        return _read(source, setting, registered_limit(source))
    name, options = id_and_options(source.removeprefix("gym:"))
    with closing(make_environment(name, options)) as env:
        return _read(env, setting, None if "max_episode_steps" in options else registered_limit(env))


def _read(env: Any, setting: Setting, usual_limit: int | None) -> TabularMDP:
    """`usual_limit` is a time limit that the user has not asked for."""
    source, *wrappers = layers = _layers(env)
    table, notes = table_of(source), list[str]()
    if source is not env.unwrapped:
        notes.append(f"the table P is that of the wrapper {type(source).__name__}, not of what it wraps")
    with own_randomness():
        starts = _starts(source, table)
        followed = _follows_its_table(source, table, notes)
        acting = [wrapper for wrapper in wrappers if not is_harmless(wrapper)]
        twins = copies(layers)[1:] if acting else wrappers
        table = through_wrappers(table, wrappers, twins, _finished(table, starts), notes)
        names = [type(each).__name__ for each in acting if stock_class(each, "step") != "ObservationWrapper"]
        if names and followed:
            _require_same_steps(layers, table, " or ".join(names), notes)
    notes += _limit_notes(wrappers, usual_limit, setting)
    if setting.horizon and len(starts) > 1:
        notes.append(f"the environment starts at random, but this MDP always starts in state {starts[0]}")
    return _mdp(table, setting, starts[0], notes)


def _layers(env: Any) -> list[Any]:
    """The outermost layer that has a table of its own, and then the wrappers around it."""
    if {"VectorEnv", "VecEnv"} & {kind.__name__ for kind in type(env).__mro__}:
        raise InputError("it is a vector of environments: give one of them, such as env.unwrapped.envs[0]")
    layers = [env]
    while layers[0] is not env.unwrapped:
        layers.insert(0, getattr(layers[0], "env", env.unwrapped))
    first, known = 0, getattr(layers[0], "P", None)
    for place, layer in enumerate(layers):
        own = getattr(layer, "P", None)
        if isinstance(own, Mapping | Sequence | np.ndarray) and own is not known and not _equal(own, known):
            first, known = place, own
    if known is None or getattr(layers[first], "fickle_passenger", False):
        raise InputError("it has no table P that holds all its transitions, as FrozenLake and Taxi have")
    return layers[first:]


def _equal(one: Any, other: Any) -> bool:
    with suppress(ValueError):  # Arrays have no single answer.
        return bool(one == other)
    return False


def _starts(source: Any, table: Table) -> list[int]:
    """The states where an episode may begin, the most likely first."""
    states, starts = list(table), []
    chances = np.ravel(getattr(source, "initial_state_distrib", ()))
    if len(chances) == len(states):
        starts = [states[place] for place in np.argsort(-1.0 * chances, kind="stable") if chances[place]]
    if stock_class(source, "reset") not in FAITHFUL:
        with suppress(Exception):  # The trial run meets the same error, and reports it.
            counts = starts_of(copies([source])[0])
            if counts.keys() <= table.keys() and not counts.keys() <= set(starts):
                return sorted(counts, key=lambda state: (-counts[state], state))
            return [state for state in starts if len(counts) > 1 or state in counts] or states[:1]
    return starts or states[:1]


def _follows_its_table(source: Any, table: Table, notes: list[str]) -> bool:
    name = type(source).__name__
    step, reset = stock_class(source, "step"), stock_class(source, "reset")
    if step == "Env" or not hasattr(source, "step"):
        return False
    if step in FAITHFUL and reset in FAITHFUL:
        return True
    (twin,) = copies([source])
    try:
        found = disagreement(twin, twin, table)
    except Exception as error:  # The user's code may raise anything.
        notes.append(f"the step of {name} could not be compared with its table P, which was read: {error!r}")
        return False
    if found:
        raise InputError(f"the step of {name} does not follow its table P ({found}): make the two agree")
    if not step and FAITHFUL & {kind.__name__ for kind in type(source).__mro__}:
        notes.append(f"{name} has its own step: a trial run agreed with the table P, which was read")
    return True


def _require_same_steps(layers: list[Any], table: Table, names: str, notes: list[str]) -> None:
    twins = copies(layers)
    try:
        found = disagreement(twins[0], twins[-1], table)
    except Exception as error:  # The user's code may raise anything.
        notes.append(f"the steps of the wrapper {names} could not be compared with this MDP: {error!r}")
        return
    if found:
        raise InputError(
            f"the wrapper {names} changes the problem in a way that cannot be applied to the table P "
            f"({found}): take it off, or give env.unwrapped"
        )


def _finished(table: Table, starts: list[int]) -> set[int]:
    """The states where nothing happens, and to which only an end leads."""
    ends, active = set(), set(starts)
    for state, row in table.items():
        for entry in (entry for entries in row.values() for entry in entries):
            if entry.ended:
                ends.add(entry.successor)
            if entry.successor != state or entry.reward:
                active |= {state} if entry.ended else {state, entry.successor}
    return ends - active


def _limit_notes(wrappers: list[Any], usual: int | None, setting: Setting) -> list[str]:
    lasts = f"lasts {setting.horizon} steps" if setting.horizon else "is never cut short"
    return [
        f"the time limit, max_episode_steps={limit}, plays no part: in this MDP an episode {lasts}. "
        f"To stop there, give --horizon {limit} (in Python, Episodic({limit}))"
        for wrapper in wrappers
        if (limit := vars(wrapper).get("_max_episode_steps")) not in (None, setting.horizon)
        and (limit != usual or limit < (setting.horizon or 0))
    ]


def _mdp(table: Table, setting: Setting, start: int, notes: list[str]) -> TabularMDP:
    places, action_ids = {state: place for place, state in enumerate(table)}, list(table[start])
    n_states, n_actions = len(table), len(action_ids)
    edges = [
        (places[state], action, probability, places[successor], reward, ended)
        for state, row in table.items()
        for action, entries in enumerate(row.values())
        for probability, successor, reward, ended in entries
    ]
    if not edges:
        raise InputError("the table P has none of the actions of the action space")
    states, actions, probabilities, successors, rewards, ended = map(np.array, zip(*edges, strict=True))

    # An end may stay where it is if nothing more happens there, as in FrozenLake's holes.
    lively = np.bincount(states, (successors != states) | (rewards != 0), n_states) > 0
    successors = np.where(ended & lively[successors], n_states, successors)
    size = max(n_states, int(successors.max()) + 1)
    state_ids = [*table, END][:size]

    def place(row: int) -> str:
        return f"the probabilities in P[{state_ids[row // n_actions]}][{action_ids[row % n_actions]}]"

    columns = states * n_actions + actions, successors, probabilities, rewards
    labels = {"state_ids": state_ids, "action_ids": action_ids, "start": places[start]}
    return mdp_of_edges((size, n_actions), columns, setting, place, notes, **labels)
