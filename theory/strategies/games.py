"""Zero-sum Markov games."""

from hypothesis import strategies as st

from ...mdps import MarkovGame
from .scalars import integers
from .tabular import tabular_mdps


@st.composite
def markov_games(
    draw: st.DrawFn,
    max_states: int = 3,
    max_actions: int = 3,
    *,
    min_states: int = 1,
    gammas: st.SearchStrategy[float] | None = None,
) -> MarkovGame:
    """As `tabular_mdps` draws them, with rewards in [0, 1]. Each player has a choice, if it may."""
    rows, columns = (draw(integers(min(2, max_actions), max_actions)) for _ in range(2))
    pairs = rows * columns
    joint = draw(
        tabular_mdps(
            max_states, pairs, min_states=min_states, min_actions=pairs, gammas=gammas, bernoulli=False
        )
    )
    shape = joint.n_states, rows, columns
    return MarkovGame(joint.transitions.reshape(*shape, -1), joint.rewards.reshape(shape), joint.gamma)
