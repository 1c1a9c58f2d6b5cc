"""What an agent is to maximize. Every setting has `gamma` and `horizon`, which are None if it has none."""

from dataclasses import dataclass
from typing import Any, ClassVar

from .._base.checks import discount, whole
from .._base.errors import InputError

LONGEST = 10**6  # Steps of an episode.

# None outside the discounted setting. Most code runs only inside it, so a type checker need not ask.
Gamma = float | Any


@dataclass(frozen=True)
class Discounted:
    """Σ γ^t r_t, over a run that is never reset."""

    gamma: float
    horizon: ClassVar[None] = None
    kind: ClassVar[str] = "discounted"

    def __post_init__(self) -> None:
        object.__setattr__(self, "gamma", discount(self.gamma))

    def __str__(self) -> str:
        return f"γ = {self.gamma}"


@dataclass(frozen=True)
class Episodic:
    """The sum of the rewards of `horizon` steps, H, after which the next episode begins at the start."""

    horizon: int
    gamma: ClassVar[None] = None
    kind: ClassVar[str] = "episodic"

    def __post_init__(self) -> None:
        object.__setattr__(self, "horizon", whole("the horizon", self.horizon))
        if self.horizon > LONGEST:
            raise InputError(f"a horizon of {self.horizon:,} is past the limit of {LONGEST:,}")

    def __str__(self) -> str:
        return f"horizon {self.horizon}"


@dataclass(frozen=True)
class AverageReward:
    """The long-run reward a step, over a run that is never reset. A bandit is this, with one state."""

    gamma: ClassVar[None] = None
    horizon: ClassVar[None] = None
    kind: ClassVar[str] = "average-reward"

    def __str__(self) -> str:
        return "average reward"


Setting = Discounted | Episodic | AverageReward


def setting_of(gamma: float | Setting | None, setting: Setting | None = None) -> Setting:
    """From the two ways to give one. A setting may also stand in the place of `gamma`."""
    if setting is None:
        if gamma is None:
            raise InputError("gamma must be in [0, 1), not None: give it, or a setting such as Episodic(20)")
        return gamma if isinstance(gamma, Setting) else Discounted(gamma)
    if not isinstance(setting, Setting):
        raise InputError(
            f"setting must be Discounted(gamma), Episodic(horizon) or AverageReward(), not {setting!r}"
        )
    if gamma is not None and gamma != setting.gamma:
        raise InputError(f"gamma = {gamma!r} was given together with {setting}: give only one of the two")
    return setting


def require_setting(who: str, kind: type[Setting], setting: Setting) -> None:
    if not isinstance(setting, kind):
        raise InputError(
            f"{who} is made for the {kind.kind} setting, and was given the {setting.kind} one"
            + f" ({setting})" * (not isinstance(setting, AverageReward))
        )
