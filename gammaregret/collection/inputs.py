"""MDPs and settings, as the command line and a sweep's plan name them."""

import warnings

from .._base.files import Json
from ..mdps import TabularMDP, read_mdp
from ..mdps.settings import AverageReward, Discounted, Episodic, Setting


def load(source: str, setting: float | Setting | None, outcome: str | None = None) -> TabularMDP:
    """Commands print the MDP's notes, so they need not be warnings too."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return read_mdp(source, setting, outcome)


def for_agents(mdp: TabularMDP) -> TabularMDP:
    """With rewards in [0, 1], and a note if they had to be scaled. That changes no optimal policy."""
    low, high = float(mdp.rewards.min()), float(mdp.rewards.max())
    rewards, notes = mdp.rewards, mdp.notes
    if low < 0 or high > 1:
        # Halves cannot overflow.
        rewards = ((mdp.rewards / 2 - low / 2) / (high / 2 - low / 2 or 1)).clip(0, 1)
        notes += (
            f"Rewards were scaled to [0, 1] from [{low:.10g}, {high:.10g}]. "
            "Regrets, errors and bounds are in the scaled units.",
        )
    return TabularMDP(
        mdp.as_given,
        rewards,
        mdp.setting,
        bernoulli=mdp.bernoulli,
        start=mdp.start,
        features=mdp.features,
        notes=notes,
    )


def setting_fields(setting: Setting) -> Json:
    """As results hold a setting. With no gamma and no horizon, it is average reward."""
    return {"gamma": setting.gamma} | ({"horizon": setting.horizon} if setting.horizon else {})


def setting_in(fields: Json) -> Setting:
    if fields["gamma"] is not None:
        return Discounted(fields["gamma"])
    return Episodic(fields["horizon"]) if "horizon" in fields else AverageReward()
