"""Linear MDPs, as in Jin et al. (2020): P = φᵀμ and r = φᵀθ, with φ in `mdp.features`."""

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats
from ...mdps import Episodic, TabularMDP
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
    tables = [(phi @ draw(arrays(d)), phi @ draw(rows(d, states))) for _ in range(stages)]
    rewards, transitions = (
        np.clip(each[0] if stages == 1 else each, 0, 1) for each in zip(*tables, strict=True)
    )
    return TabularMDP(transitions, rewards, setting, bernoulli=draw(st.booleans()), features=phi)
