"""The table `P` of a Gymnasium environment, under the ids that its spaces give to states and actions."""

from collections.abc import Mapping
from operator import index
from typing import Any, NamedTuple

from ...._base.errors import InputError
from ..limits import require_size


class Entry(NamedTuple):
    probability: float
    successor: int
    reward: float
    ended: bool


Table = dict[int, dict[int, list[Entry]]]  # By state, and then by action.


def table_of(env: Any) -> Table:
    try:
        states = _ids(env.P, getattr(env, "observation_space", None))
        actions = _ids(env.P[min(states)], space := getattr(env, "action_space", None))
        require_size(len(states), len(actions))
        if any(len(env.P[state]) != len(actions) for state in states):
            raise LookupError("the states have different actions")
        if (allowed := members(space)) and len(allowed) < len(actions):
            actions = {key: action for key, action in actions.items() if action in allowed}
        return {
            state: {action: _entries(env.P[row][column], states) for column, action in actions.items()}
            for row, state in states.items()
        }
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"P[s][a] must list (probability, next state, reward, end): {error!r}") from None


def members(space: Any) -> range | None:
    """Those of a Discrete space."""
    if any(kind.__name__ == "Discrete" for kind in type(space).__mro__):
        return range(int(space.start), int(space.start + space.n))
    return None


def _ids(rows: Any, space: Any) -> dict[int, int]:
    """The id of each key. A table may count from 0 though its space does not."""
    keys = sorted(map(index, rows)) if isinstance(rows, Mapping) else list(range(len(rows)))
    ids = members(space)
    if ids and len(ids) == len(keys) and keys == list(range(len(ids))):
        return dict(enumerate(ids))
    return {key: key for key in keys}


def _entries(listed: Any, states: dict[int, int]) -> list[Entry]:
    entries = []
    for probability, successor, reward, ended in listed:
        if probability:
            if successor not in states:
                raise InputError(f"every next state in P must be from {min(states)} to {max(states)}")
            entries.append(Entry(float(probability), states[successor], float(reward), bool(ended)))
    if not entries:
        raise LookupError("an action has no entry with a probability")
    return entries
