"""A Gymnasium environment as agents need it: numbered actions, states in [−1, 1] and rewards in [0, 1]."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.checks import finite_array, spell
from .._base.errors import InputError

if TYPE_CHECKING:
    from gymnasium import Env

UNBOUNDED = 1e30  # Some spaces write the largest float for infinity.


@dataclass(frozen=True)
class Environment:
    """`source` is a Gymnasium id, or a function that makes a new environment at each call.

    `rewards` is the range of its rewards, and `actions` the ones to choose among, which continuous actions
    need. A Discrete observation is a state's number. A Box is flattened, and each coordinate with finite
    bounds is scaled to [−1, 1].
    """

    source: "str | Callable[[], Env[Any, Any]]"
    rewards: tuple[float, float] = (0.0, 1.0)
    actions: Sequence[ArrayLike] | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.source, str) or callable(self.source)):
            raise InputError("source must be a Gymnasium id, or a function that makes an environment")
        low, high = self.rewards
        if not (low <= 0 <= high and 0 < high - low < math.inf):
            raise InputError(
                f"rewards must be a range that holds 0, the pay after an end, not {self.rewards}"
            )

    def make(self) -> "Env[Any, int]":
        """A new copy, with the agent's states and actions. Its rewards are the source's own."""
        return _with_states(_with_actions(make_environment(self.source, {}), self.actions))

    def scaled(self, reward: float) -> float:
        low, high = self.rewards
        if not low <= reward <= high:
            raise InputError(
                f"a reward is {spell(reward)}, outside [{spell(low)}, {spell(high)}]: "
                "give the range in Python, as Environment(…, rewards=(low, high))"
            )
        return (reward - low) / (high - low)

    def final_value(self, gamma: float) -> float:
        """What follows a true end: a reward of 0 for ever, scaled like any other."""
        return self.scaled(0.0) / (1 - gamma)


def make_environment(source: "str | Callable[[], Env[Any, Any]]", options: dict[str, Any]) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise InputError("Gymnasium is missing: it is in the extra `gym`, pip install '.[gym]'") from None
    if not isinstance(source, str):
        return source()
    try:
        with warnings.catch_warnings(action="ignore"):  # That a version is old, or that it cannot be drawn.
            return gymnasium.make(source, **{"disable_env_checker": True} | options)
    except Exception as error:  # An environment may raise anything at an option that it dislikes.
        raise InputError(f"cannot make {source}: {type(error).__name__}: {error}") from None


def _with_actions(env: "Env[Any, Any]", actions: Sequence[ArrayLike] | None) -> "Env[Any, int]":
    from gymnasium import spaces, wrappers

    space = env.action_space
    choices: Sequence[Any]
    if actions is not None:
        choices = [np.asarray(action, space.dtype).reshape(space.shape or ())[()] for action in actions]
        if not (choices and all(choice in space for choice in choices)):
            raise InputError(f"actions must list one or more members of {space}, not {actions}")
    elif isinstance(space, spaces.Discrete):
        choices = range(space.start, space.start + space.n)
    else:
        raise InputError(
            f"the actions are {space}, not discrete: give a discretization, Environment(…, actions=[…])"
        )
    numbers: Any = spaces.Discrete(len(choices))
    return wrappers.TransformAction(env, choices.__getitem__, numbers)


def _with_states(env: "Env[Any, int]") -> "Env[Any, int]":
    from gymnasium import spaces, wrappers

    space = env.observation_space
    if isinstance(space, spaces.Discrete):
        first = int(space.start)
        return wrappers.TransformObservation(env, lambda seen: int(seen) - first, spaces.Discrete(space.n))
    if not isinstance(space, spaces.Box):
        raise InputError(f"the observations are {space}: only Box and Discrete ones can be states")
    low, high = space.low.astype(float).ravel(), space.high.astype(float).ravel()
    bounded = (low > -UNBOUNDED) & (low < high) & (high < UNBOUNDED)
    low, high = np.where(bounded, low, -1), np.where(bounded, high, 1)
    centre, radius, reach = (high + low) / 2, (high - low) / 2, np.where(bounded, 1, np.inf)
    return wrappers.TransformObservation(
        env,
        lambda seen: (finite_array("observation", np.ravel(seen)) - centre) / radius,
        spaces.Box(-reach, reach, dtype=np.float64),
    )
