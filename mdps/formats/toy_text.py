"""Gymnasium environments that publish their table `P`, as the toy-text ones do."""

import warnings
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ..._base.errors import InputError
from ..environment import _open
from ..settings import Setting
from ..tabular import TabularMDP
from ..transitions import rescaling_notes
from .limits import require_size

END = "end"  # The id of the state that follows an end.


def read_toy_text(spec: str, setting: Setting) -> TabularMDP:
    """From an id and its options, as in `FrozenLake-v1:map_name=8x8,is_slippery=false`."""
    name, _, rest = (part.strip() for part in spec.partition(":"))
    pairs = [[part.strip() for part in option.partition("=")] for option in rest.split(",") if option]
    options = {key: _value(key, text) for key, _, text in pairs}
    if len(options) < len(pairs):
        raise InputError("an option is given twice")
    with closing(_open(partial(_make, name, options))) as env:
        return read_environment(env, setting)


def read_environment(env: Any, setting: Setting) -> TabularMDP:
    env = env.unwrapped
    if not hasattr(env, "P") or getattr(env, "fickle_passenger", False):
        raise InputError("it has no table P that holds all its transitions, as FrozenLake and Taxi have")
    try:
        n_states, n_actions = len(env.P), len(env.P[0])
        require_size(n_states, n_actions)
        edges = [
            (state, action, probability, successor, reward, ended)
            for state in range(n_states)
            for action in range(n_actions)
            for probability, successor, reward, ended in env.P[state][action]
            if probability
        ]
        if any(len(env.P[state]) != n_actions for state in range(n_states)):
            raise LookupError("the states have different actions")
    except (LookupError, TypeError) as error:
        raise InputError(f"P[s][a] must list (probability, next state, reward, end): {error!r}") from None
    states, actions, probabilities, successors, rewards, ended = map(np.array, zip(*edges, strict=True))
    if not np.isin(successors, np.arange(n_states)).all():
        raise InputError(f"every next state in P must be from 0 to {n_states - 1}")

    # An end may stay where it is if nothing more happens there, as in FrozenLake's holes.
    lively = np.bincount(states, (successors != states) | (rewards != 0), n_states) > 0
    successors = np.where(ended.astype(bool) & lively[successors.astype(int)], n_states, successors)
    size = max(n_states, int(successors.max()) + 1)
    pairs, rows = states * n_actions + actions, size * n_actions
    return TabularMDP(
        sparse.coo_array((probabilities.astype(float), (pairs, successors)), (rows, size)),
        np.bincount(pairs, probabilities * rewards, rows).reshape(size, n_actions),
        setting,
        available=(np.arange(rows) < n_states * n_actions).reshape(size, n_actions),
        state_ids=[*range(n_states), END][:size],
        start=int(np.argmax(getattr(env, "initial_state_distrib", 0))),
        notes=rescaling_notes(np.bincount(pairs, probabilities)),
    )


def _make(name: str, options: dict[str, Any]) -> Any:
    import gymnasium

    try:
        with warnings.catch_warnings(action="ignore"):  # That a version is old, or that it cannot be drawn.
            return gymnasium.make(name, disable_env_checker=True, **options)
    except Exception as error:  # An environment may raise anything at an option that it dislikes.
        raise InputError(f"Gymnasium cannot make it: {type(error).__name__}: {error}") from None


def _value(key: str, text: str) -> Any:
    if key == "desc":
        return text.split("/")
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if key.startswith("is_") or not text:  # Any other text would count as true.
        raise InputError(f"{key} needs a value such as true or false, not {text!r}")
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text
