"""The values of a bound's symbols on an MDP and an agent."""

from functools import lru_cache
from numbers import Real
from typing import TYPE_CHECKING

from ...mdps import TabularMDP, diameter

if TYPE_CHECKING:
    from .bounds import Bound


def values_on(bound: "Bound", mdp: TabularMDP, agent: object = None) -> dict[str, float]:
    """S and A from the MDP, and its gamma, or its horizon H, or for average reward its diameter D.

    d is the number of its features, if it has any. Any other symbol comes from the agent's attribute of
    that name.
    """
    own = {name: getattr(agent, name, None) for name in bound.names if name != str(bound.horizon)}
    numbers = {name: float(value) for name, value in own.items() if isinstance(value, Real)}
    if mdp.gamma is not None:
        numbers["gamma"] = mdp.gamma
    elif mdp.setting.horizon:
        numbers["H"] = mdp.setting.horizon
    elif "D" in bound.names:
        numbers["D"] = steps_across(mdp)
    if mdp.features is not None and "d" in bound.names:
        numbers["d"] = mdp.features.shape[-1]
    return numbers | {"S": mdp.n_states, "A": mdp.n_actions} | _measured(bound, mdp)


@lru_cache(maxsize=64)
def _measured(bound: "Bound", mdp: TabularMDP) -> dict[str, float]:
    return {str(symbol): float(measure(mdp)) for symbol, measure in bound.from_mdp.items()}


@lru_cache(maxsize=64)
def steps_across(mdp: TabularMDP) -> float:
    """The diameter, but at least 1. Otherwise a bound such as D√T would be 0 on a bandit."""
    return max(diameter(mdp), 1.0)
