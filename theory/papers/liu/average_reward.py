"""§2.3: γ-regret tends to average-reward regret as γ → 1."""

import numpy as np
from hypothesis import strategies as st

from ....mdps import TabularMDP
from ...quantities.gain import discounted_limit, optimal_gain
from ...statements import Budget, Comparison, claim, equal


@st.composite
def rational_mdps(draw: st.DrawFn) -> TabularMDP:
    """Rewards and probabilities in eighths, which doubles hold exactly. The discount plays no part.

    Each state leads to only a few, often to itself alone, so many of them have several closed classes.
    """
    n_states, n_actions = draw(st.integers(1, 4)), draw(st.integers(1, 3))
    transitions, rewards = np.zeros((n_states, n_actions, n_states)), np.zeros((n_states, n_actions))
    eighths = st.integers(0, 8).map(lambda count: count / 8)
    for state in range(n_states):
        reach = st.sampled_from(draw(st.lists(st.integers(0, n_states - 1), min_size=1, max_size=3)))
        for action in range(n_actions):
            rewards[state, action], share = draw(eighths), draw(eighths)
            transitions[state, action, (state + draw(reach)) % n_states] += 1 - share
            transitions[state, action, (state + draw(reach)) % n_states] += share
    return TabularMDP(transitions, rewards, gamma=0)


@claim(
    "liu/sec-2.3-limit",
    source="Liu (2022), §2.3",
    over=st.fixed_dictionaries({"mdp": rational_mdps()}),  # One strategy, so `--mdp` leaves it alone.
    examples=[
        # State 0 can earn 1 once and then ¼ for ever, or toss a coin between ¼ and ¾ for ever.
        {
            "mdp": TabularMDP(
                np.array([[[0, 1, 0], [0, 0.5, 0.5]], [[0, 1, 0]] * 2, [[0, 0, 1]] * 2]),
                [[1.0, 0.0], [0.25, 0.25], [0.75, 0.75]],
                gamma=0,
            )
        }
    ],
    budget=Budget(instances=150),
)
def regret_tends_to_average_reward_regret(mdp: TabularMDP) -> Comparison:
    """For a fixed trajectory of a finite MDP, Regret_γ(T) → Σ ρ*(s_t) − Σ r_t as γ → 1.

    The rewards cancel, so this holds for every trajectory just if (1 − γ)V*(s) → ρ*(s) at every state.
    """
    return equal([float(limit) for limit in discounted_limit(mdp)], optimal_gain(mdp))
