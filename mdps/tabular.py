"""The finite MDP of Liu (2022), §2.1, in any of the three settings."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.checks import Floats, finite_array, read_only, refuse_entries, whole
from .._base.errors import InputError
from .settings import Gamma, Setting, setting_of
from .transitions import Mask, Matrix, filled, freeze, require_stages, stochastic_matrix, successor_counts

Id = int | str


class TabularMDP:
    """An MDP with S states and A actions. It copies its input and never changes.

    `transitions` is dense [S, A, S] or scipy sparse [S·A, S], and `rewards` holds the means, [S, A].
    A step pays its mean or, with `bernoulli`, 1 with that probability and otherwise 0.
    Rows that miss a sum of 1 by float32 rounding are rescaled. `gamma` is short for a discounted `setting`.
    In an episodic one, either table may have a first axis of H stages, which makes a sparse one [H·S·A, S].

    Where `available`, [S, A], is false, the state lacks the action, and that column becomes a copy of the
    state's first action. A state that lacks them all is absorbing and pays 0. `state_ids`, [S], and
    `action_ids`, [A] or [S, A], are the source's own integers or names. `features`, [S, A, d], are those
    of a linear MDP, which agents are told. `start` is the index of the state where runs begin, and `notes`
    say what reading the source changed or assumed.

    `matrix` holds the transitions as [S·A, S], dense or sparse as they were given. Pair (s, a) is row
    s·A + a, and stages lie one below another.
    """

    def __init__(
        self,
        transitions: Any,
        rewards: ArrayLike,
        gamma: float | Setting | None = None,
        *,
        setting: Setting | None = None,
        bernoulli: bool = False,
        available: ArrayLike | None = None,
        state_ids: Sequence[Id] | None = None,
        action_ids: ArrayLike | None = None,
        start: int = 0,
        features: ArrayLike | None = None,
        notes: Iterable[str] = (),
    ):
        self.setting = setting = setting_of(gamma, setting)
        self.gamma: Gamma = setting.gamma
        means = _rewards(rewards, setting)
        self.n_states, self.n_actions = self._shape = shape = int(means.shape[-2]), int(means.shape[-1])
        self._available = mask = None if available is None else _mask(available, shape)
        matrix = stochastic_matrix(transitions, shape, setting, mask)
        self.matrix, self.rewards = (matrix, means) if mask is None else filled(matrix, means, mask)
        freeze(self.matrix)
        self.features = None if features is None else _features(features, shape)
        if bernoulli:
            self.require_unit_rewards("the mean of a Bernoulli reward must be in [0, 1]")
        self.state_ids = range(self.n_states) if state_ids is None else _state_ids(state_ids, self.n_states)
        self._action_ids = None if action_ids is None else _action_ids(action_ids, self.available)
        self.bernoulli, self.start, self.notes = bool(bernoulli), whole("start", start, least=0), tuple(notes)
        if self.start >= self.n_states:
            raise InputError(f"start must be the index of one of the {self.n_states} states, not {start}")

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(self, name):
            raise AttributeError(f"an MDP never changes: make a new one with another {name}")
        object.__setattr__(self, name, value)

    @cached_property
    def transitions(self) -> Floats:
        """The dense view, [S, A, S], or [H, S, A, S] if they were given so."""
        dense = self.matrix if isinstance(self.matrix, np.ndarray) else self.matrix.toarray()
        stages = dense.reshape(-1, *self._shape, self.n_states)
        return read_only(stages if len(stages) > 1 else stages[0])

    @property
    def staged(self) -> bool:
        """Whether the transitions or the rewards have an axis of stages."""
        return self.rewards.ndim == 3 or self.matrix.shape[0] > self.n_states * self.n_actions

    @cached_property
    def available(self) -> Mask:
        """Which actions each state has, [S, A]."""
        return read_only(np.ones(self._shape, bool)) if self._available is None else self._available

    def action_id(self, state: int, action: int) -> Id | None:
        """The source's id of the action that this column plays in this state, or None if it has none."""
        has = self.available[state]
        column = range(self.n_actions)[action] if has[action] else int(has.argmax())
        if not has[column]:
            return None
        if self._action_ids is None:
            return column
        found: Id = np.broadcast_to(self._action_ids, self._shape)[state, column]
        return found

    @property
    def extras(self) -> dict[str, Any]:
        """The keywords that rebuild this MDP, as JSON values. Notes and defaults are left out."""
        extras = {
            "bernoulli": self.bernoulli,
            "available": self._available is not None and self._available.tolist(),
            "state_ids": self.state_ids != range(self.n_states) and list(self.state_ids),
            "action_ids": self._action_ids is not None and self._action_ids.tolist(),
            "start": self.start,
            "features": self.features is not None and self.features.tolist(),
        }
        return {name: value for name, value in extras.items() if value}

    @cached_property
    def deterministic(self) -> bool:
        """Whether the state and the action settle both the reward and the next state."""
        coins = self.bernoulli and bool(((self.rewards > 0) & (self.rewards < 1)).any())
        return not coins and bool(successor_counts(self.matrix).max() == 1)

    def at_stage(self, stage: int) -> tuple[Matrix, Floats]:
        """The matrix, [S·A, S], and the rewards, [S, A], of an episode's step. The first is stage 0."""
        matrix, pairs = self.matrix, self.n_states * self.n_actions
        if not 0 <= stage < (stages := self.setting.horizon or 1):
            raise InputError(f"the stage must be from 0 to {stages - 1}, not {stage}")
        return (
            matrix[stage * pairs : (stage + 1) * pairs] if matrix.shape[0] > pairs else matrix,
            self.rewards[stage] if self.rewards.ndim == 3 else self.rewards,
        )

    def backup(self, values: Floats, stage: int = 0) -> Floats:
        """r + γPV, as [S, A]. With no discount it is r + PV."""
        matrix, rewards = self.at_stage(stage)
        return rewards + (1 if self.gamma is None else self.gamma) * (matrix @ values).reshape(self._shape)

    def with_setting(self, setting: Setting) -> "TabularMDP":
        return TabularMDP(self.as_given, self.rewards, setting=setting, notes=self.notes, **self.extras)

    def with_rewards(self, rewards: ArrayLike) -> "TabularMDP":
        """The same dynamics. The rewards may be any numbers, so a step pays them surely."""
        if np.shape(rewards)[-2:] != self._shape:
            raise InputError(f"rewards must have shape {list(self._shape)}, not {list(np.shape(rewards))}")
        extras: dict[str, Any] = self.extras | {"bernoulli": False}
        return TabularMDP(self.as_given, rewards, setting=self.setting, notes=self.notes, **extras)

    @property
    def as_given(self) -> Matrix:
        """The transitions, as the constructor takes them."""
        return self.transitions if isinstance(self.matrix, np.ndarray) else self.matrix

    def require_unit_rewards(self, cause: str) -> None:
        refuse_entries("rewards", self.rewards, (self.rewards < 0) | (self.rewards > 1), cause)

    def __repr__(self) -> str:
        setting = f"setting={self.setting!r}" if self.gamma is None else f"gamma={self.gamma}"
        if self.matrix.shape[0] * self.n_states > 200 or self.rewards.size > 200:
            return f"<TabularMDP: {self.n_states} states, {self.n_actions} actions, {setting}>"
        rest = "".join(f", {name}={value}" for name, value in self.extras.items())
        return f"TabularMDP({self.transitions.tolist()}, {self.rewards.tolist()}, {setting}{rest})"


def _rewards(rewards: ArrayLike, setting: Setting) -> Floats:
    array = finite_array("rewards", rewards)
    if array.ndim == 3 and setting.horizon:
        require_stages("rewards", len(array), setting)
    if array.ndim not in (2, 2 + bool(setting.horizon)) or array.size == 0:
        raise InputError(
            f"rewards must have shape [S, A] with S, A ≥ 1, not {list(array.shape)}"
            + ". Only an episodic MDP can have a first axis of stages" * (array.ndim == 3)
        )
    return read_only(array)


def _features(features: ArrayLike, shape: tuple[int, int]) -> Floats:
    array = finite_array("features", features)
    if array.shape[:-1] != shape or array.size == 0:
        raise InputError(
            f"features must have shape [S, A, d], with (S, A) = {shape}, not {list(array.shape)}"
        )
    return read_only(array)


def _mask(available: ArrayLike, shape: tuple[int, ...]) -> Mask | None:
    mask = np.array(available)
    if mask.dtype != bool or mask.shape != shape or not mask.any():
        raise InputError(f"available must be booleans of shape [S, A], {list(shape)}, and not all false")
    return None if mask.all() else read_only(mask)


def _ids(name: str, values: Iterable[Any]) -> list[Id]:
    ids = list(values)
    kinds = set(map(type, ids)) - {int, str}
    if wrong := [kind for kind in kinds if not issubclass(kind, Integral | str)]:
        raise InputError(f"{name} must be integers or strings, not {wrong[0].__name__}")
    return [str(each) if isinstance(each, str) else int(each) for each in ids] if kinds else ids


def _state_ids(values: Sequence[Id], n_states: int) -> Sequence[Id]:
    ids = _ids("state_ids", values)
    if len(ids) != n_states:
        raise InputError(f"state_ids must name the {n_states} states, not {len(ids)}")
    if ids == list(range(n_states)):
        return range(n_states)
    if len(set(map(str, ids))) < n_states:
        raise InputError(f"state_ids has {Counter(map(str, ids)).most_common(1)[0][0]} more than once")
    return tuple(ids)


def _action_ids(values: ArrayLike, available: Mask) -> NDArray[np.object_] | None:
    table = np.array(values, dtype=object)
    if table.shape not in (available.shape, available.shape[1:]):
        raise InputError(f"action_ids must have shape [A] or [S, A], {list(available.shape)}")
    used = available if table.ndim == 2 else np.ones(table.shape, bool)
    table[used], table[~used] = _ids("action_ids", table[used]), None
    codes: dict[str, int] = {}
    numbers = -1 - np.arange(table.size).reshape(table.shape)
    numbers[used] = [codes.setdefault(str(each), len(codes)) for each in table[used]]
    if not np.diff(np.sort(numbers)).all():
        raise InputError("action_ids gives two actions of one state the same id")
    return None if table.ndim == 1 and table.tolist() == list(range(table.size)) else table
