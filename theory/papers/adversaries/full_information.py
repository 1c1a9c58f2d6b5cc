"""Exponential weights, when every round shows all its losses or rewards."""

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol, log

from ...._base.checks import Floats
from ....mdps import Episodic, TabularMDP, solve
from ...quantities import policy_q_values, softmax
from ...statements import Bound, Budget, Comparison, at_most, claim, formula
from ...strategies import magnitudes, tables, tabular_mdps
from ..instances import counts
from ..symbols import A, H, eta

K = Symbol("K", positive=True)
EXPERTS = Bound(H * log(A) / eta + eta * K * H * (H + 1) * (2 * H + 1) / 48, trivial=K * H, horizon=K)

exponential_weights = formula(
    "toolbox/hedge",
    r"\sum_{t=1}^T \langle p_t, \ell_t \rangle - \min(\sum_{t=1}^T \ell_t)"
    r"\le \frac{\ln A}{\eta} + \frac{\eta T}{8};"
    r"\sum_{t=1}^T \langle q_t, x_t \rangle - \min(\sum_{t=1}^T x_t)"
    r"\le \frac{\ln A}{\eta} + \frac{\eta}{2} \sum_{t=1}^T \langle q_t, x_t^2 \rangle",
    [
        r"\eta > 0; \ell_t \in [0, 1]^A; p_t := \mathrm{softmax}(-\eta \sum_{s=1}^{t-1} \ell_s)",
        r"x_t \in \mathbb{R}^A; x_t \ge 0; q_t := \mathrm{softmax}(-\eta \sum_{s=1}^{t-1} x_s)",
    ],
    says="""Hedge does nearly as well as the best single action, whatever the losses.

    It plays p_t ∝ exp(−ηΣ_{s<t} ℓ_s), and loses p_tᵀℓ_t. For losses in [0, 1], its regret is at most
    ln A/η + ηT/8. For losses that are only at least 0, it is at most ln A/η + (η/2)Σ_t Σ_a p_t(a)ℓ_t(a)².
    """,
    source="Cesa-Bianchi and Lugosi (2006), Theorem 2.2, and Bubeck and Cesa-Bianchi (2012), Theorem 3.1",
    seen="recalled",
    budget=Budget(instances=800),
)


def reward_sequences(mdp: TabularMDP) -> st.SearchStrategy[Floats]:
    """A few tables, in turn or in blocks."""

    def spread(some: list[Floats], episodes: int, in_turn: bool) -> Floats:
        times = np.arange(episodes)
        return np.asarray(np.array(some)[times % len(some) if in_turn else times * len(some) // episodes])

    table = tables(mdp) | tables(mdp).map(np.round)
    return st.builds(spread, st.lists(table, min_size=1, max_size=3), counts(40), st.booleans())


@claim(
    "evendar09/regret",
    source="After Even-Dar, Kakade and Mansour (2009)",
    seen="recalled",
    over={
        "mdp": tabular_mdps(2, 3, min_actions=2, settings=Episodic),
        "rewards": reward_sequences,
        "eta": magnitudes(0.03, 10),
    },
    regimes={"several states and stages": lambda mdp: mdp.n_states > 1 and mdp.setting.horizon > 1},
    bound=EXPERTS,
    uses=["toolbox/hedge", "jin21/lem-a.1"],
    budget=Budget(instances=300),
)
def hedge_in_each_state(mdp: TabularMDP, rewards: Floats, eta: float) -> Comparison:
    """With known transitions, Hedge on the action values of each state has little regret in the whole MDP.

    Episode k has any rewards r_k in [0, 1], which are then seen in full. From the uniform policy, let π_{k+1}
    ∝ π_k·exp(ηQ^{π_k}) under r_k, at every stage and state. Over K episodes, no fixed policy earns more than
    H ln A/η + ηKH(H + 1)(2H + 1)/48 above these. The constants are ours.
    """
    logits, earned = np.zeros(rewards.shape[1:]), 0.0
    for table in rewards:
        policy = softmax(logits)
        q_values = policy_q_values(mdp.with_rewards(table), policy)
        earned += policy[0, mdp.start] @ q_values[0, mdp.start]
        logits += eta * q_values
    best, (episodes, horizon, _, actions) = solve(mdp.with_rewards(rewards.sum(axis=0))), rewards.shape
    most = EXPERTS(H=horizon, A=actions, K=episodes, eta=eta)
    return at_most(best.values[0, mdp.start] - earned, most, trivial=episodes * horizon)
