"""Linear MDPs, as in Jin et al. (2020): P = φᵀμ and r = φᵀθ, with φ in `mdp.features`."""

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats
from ...mdps import Episodic, TabularMDP
from ...mdps.settings import Setting
from .scalars import arrays, distributions, integers
from .settings import Settings, drawn_settings


def rows(count: int, size: int) -> st.SearchStrategy[Floats]:
    """Probability vectors, many of them sure."""
    row = integers(0, size - 1).map(lambda entry: np.eye(size)[entry]) | distributions(size)
    return st.tuples(*[row] * count).map(np.array)


@st.composite
def linear_mdps(
    draw: st.DrawFn,
    max_states: int = 3,
    max_actions: int = 3,
    max_dimension: int = 3,
    *,
    settings: Settings = Episodic,
) -> TabularMDP:
    """Each pair is a mixture of d kinds of pair, and each kind has a reward and a row.

    So ‖φ‖ ≤ 1, and ‖θ‖ and ‖Σ g(s)μ(s)‖ are at most √d for any g in [0, 1]. Episodic ones may have stages.
    """
    setting, states = draw(drawn_settings(settings)), draw(integers(1, max_states))
    actions, d = draw(integers(min(2, max_actions), max_actions)), draw(integers(1, max_dimension))
    stages = draw(st.sampled_from([1, setting.horizon or 1]))
    phi = draw(rows(states * actions, d)).reshape(states, actions, d)
    tables = [(draw(arrays(d)), draw(rows(d, states))) for _ in range(stages)]
    return assembled(phi, tables, setting, draw(st.booleans()))


def assembled(phi: Floats, stages: list[tuple[Floats, Floats]], setting: Setting, coins: bool) -> TabularMDP:
    """From φ, [S, A, d], and (θ, μ) for each stage or once for all. The clips remove only rounding."""
    rewards = np.array([phi @ theta for theta, _ in stages]).clip(0, 1)
    transitions = np.array([phi @ mu for _, mu in stages]).clip(0, 1)
    which = 0 if len(stages) == 1 else slice(None)
    return TabularMDP(transitions[which], rewards[which], setting, bernoulli=coins, features=phi)
