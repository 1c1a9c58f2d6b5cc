"""What each Gymnasium wrapper does to a table. The wrappers here are copies, so they may be called freely."""

from collections.abc import Callable
from operator import index
from typing import Any, NoReturn

import numpy as np

from ...._base.errors import InputError
from ..limits import require_size
from .copies import HARMLESS, is_harmless, memory, stock_class
from .table import Entry, Table, members

MAPS = {"RewardWrapper", "ActionWrapper", "ObservationWrapper"}  # Their `step` applies one function.
CALLS = 1000  # At least this many, to see whether a function always gives the same answers.


def through_wrappers(
    table: Table, wrappers: list[Any], twins: list[Any], finished: set[int], notes: list[str]
) -> Table:
    """Innermost first. No step is taken in the `finished` states, so their rewards stay 0."""
    views: list[Any] = []
    for wrapper, twin in zip(wrappers, twins, strict=True):
        kinds, name = {kind.__name__ for kind in type(wrapper).__mro__}, type(wrapper).__name__
        if is_harmless(wrapper):
            if getattr(wrapper, "_action_space", None) is not None:
                table = _with_actions(table, wrapper, lambda state, action: action)
            continue
        before = memory(twin)
        try:
            if "RewardWrapper" in kinds:
                table = _with_rewards(table, twin, finished)
            if "ActionWrapper" in kinds:
                table = _with_actions(table, twin, _action_map(twin))
            elif getattr(wrapper, "_action_space", None) is not None:
                table = _with_actions(table, twin, lambda state, action: action)
        except InputError:
            raise
        except Exception as error:  # The user's code may raise anything.
            refuse(twin, f"it raised {type(error).__name__}: {error}")
        if "ObservationWrapper" in kinds:
            views.append(twin)
            if not _shows_the_state(table, views):
                notes.append(f"the wrapper {name} may hide the state: this MDP is for an agent that sees it")
        if own := [each for each in ("step", "reset") if stock_class(wrapper, each) not in HARMLESS | MAPS]:
            notes.append(f"the wrapper {name} has its own {' and '.join(own)}, which this MDP leaves out")
        elif memory(twin) != before:
            notes.append(f"the wrapper {name} has a memory or draws at random: it is taken as it acts now")
    return table


def refuse(wrapper: Any, cause: str) -> NoReturn:
    raise InputError(
        f"the wrapper {type(wrapper).__name__} cannot be applied to the table P, as {cause}: "
        "take it off, or give env.unwrapped"
    )


def _with_rewards(table: Table, wrapper: Any, finished: set[int]) -> Table:
    def paid(action: int, entry: Entry) -> Entry:
        _stand(wrapper, s=entry.successor, lastaction=action)
        reward = float(np.asarray(wrapper.reward(entry.reward)).item())
        if not np.isfinite(reward):
            refuse(wrapper, f"it turns a reward of {entry.reward} into {reward}")
        return entry._replace(reward=reward)

    def entries(state: int, action: int) -> list[Entry]:
        return [entry if state in finished else paid(action, entry) for entry in table[state][action]]

    return _tabulated(wrapper, entries, table, list(table[min(table)]))


def _action_map(wrapper: Any) -> Callable[[int, int], int]:
    def inner(state: int, action: int) -> int:
        _stand(wrapper, s=state)
        return index(np.asarray(wrapper.action(action)).item())

    return inner


def _with_actions(table: Table, wrapper: Any, inner: Callable[[int, int], int]) -> Table:
    def entries(state: int, action: int) -> list[Entry]:
        if (taken := inner(state, action)) not in table[state]:
            refuse(wrapper, f"it passes on the action {taken}, which the table lacks")
        return table[state][taken]

    if not (actions := members(wrapper.action_space)):
        refuse(wrapper, f"its actions are {wrapper.action_space}, not Discrete")
    require_size(len(table), len(actions))
    return _tabulated(wrapper, entries, table, list(actions))


def _tabulated(
    wrapper: Any, entries: Callable[[int, int], list[Entry]], table: Table, actions: list[int]
) -> Table:
    """The new table, if it comes out the same when it is asked for again, backwards and forwards."""
    new = {state: {action: entries(state, action) for action in actions} for state in table}
    pairs = [(state, action) for state in table for action in actions]
    for state, action in (pairs[::-1] + pairs) * (1 + CALLS // (2 * len(pairs))):
        if entries(state, action) != new[state][action]:
            refuse(wrapper, "what it does is random or depends on the past")
    return new


def _stand(wrapper: Any, **attributes: int) -> None:
    """A wrapper may look at where the agent is, which the toy-text environments keep under these names."""
    vars(wrapper.unwrapped).update(attributes)


def _shows_the_state(table: Table, views: list[Any]) -> bool:
    """Whether each state has one observation, which no other state has."""

    def shown(state: int) -> int:
        _stand(views[0], s=state)
        seen: Any = state
        for view in views:
            seen = view.observation(seen)
        try:
            return hash(np.asarray(seen, float).tobytes())
        except (TypeError, ValueError):
            return hash(repr(seen))

    try:
        first = [shown(state) for state in table]
        return len(set(first)) == len(table) and first[::-1] == [shown(state) for state in reversed(table)]
    except Exception:  # The user's code may raise anything.
        return False
