"""The gradient of a value in the policy, and what it says of the distance from the optimum."""

import numpy as np

from ...._base.checks import Floats
from ....mdps import Discounted, TabularMDP
from ...quantities import advantages, derivative, occupancy, softmax
from ...statements import Budget, Comparison, claim, equal, formula
from ...strategies import arrays, reals, tabular_mdps
from ..instances import DISCOUNTED, GAMMAS, LOGITS

BUDGET = Budget(instances=800)

policy_gradient_theorem = formula(
    "sutton00/thm-1",
    r"\nabla_\theta V^{\pi_\theta}(\mu) = H d^{\pi_\theta}_\mu \odot \pi_\theta \odot A^{\pi_\theta};"
    r"\nabla_\pi V^\pi(\mu) = H d^\pi_\mu \odot Q^\pi",
    [DISCOUNTED, LOGITS],
    says="""The gradient of a value needs no gradient of the states' distribution.

    With H = 1/(1 − γ) and the occupancy d from μ, a softmax policy has ∂V(μ)/∂θ(s, a) = H·d(s, a)·A(s, a).
    With the entries of π as free variables in V = (I − γP^π)⁻¹r^π, ∂V(μ)/∂π(s, a) = H·d(s)·Q(s, a). The
    second form is recalled.
    """,
    source="Sutton, McAllester, Singh and Mansour (2000), Theorem 1, as in Agarwal et al. (2021)",
    seen="read at second hand",
    budget=BUDGET,
)

gradient_domination = formula(
    "agarwal21/lem-4.1",
    r"V^*(\rho) - V^\pi(\rho) \le \|d^{\pi^*}_\rho / d^\pi_\mu\|_\infty m"
    r"\le H \|d^{\pi^*}_\rho / \mu\|_\infty m",
    [
        DISCOUNTED,
        r"\mu, \rho \in \Delta_S; \mu > 0; G := \nabla_\pi V^\pi(\mu)",
        r"m := \sum_s \max_a G(s,a) - \langle \pi, G \rangle",
    ],
    says="""A policy that no direction improves much is nearly optimal.

    Let μ > 0, and let m be the largest (π′ − π)ᵀ∇_π V^π(μ) over policies π′. With H = 1/(1 − γ), occupancies
    of states and any ρ, V*(ρ) − V^π(ρ) ≤ ‖d*_ρ/d^π_μ‖·m ≤ H‖d*_ρ/μ‖·m, in the sup norm.
    """,
    source="Agarwal, Kakade, Lee and Mahajan (2021), Lemma 4.1",
    seen="read at second hand",
    uses=["toolbox/performance-difference", "sutton00/thm-1"],
    budget=BUDGET,
)

smoothness = formula(
    "agarwal21/smoothness",
    r"\|g(\theta) - g(\theta')\|_2 \le 8 H^3 \|\theta - \theta'\|_2;"
    r"\|\nabla_\pi V^\pi(\mu) - \nabla_{\pi'} V^{\pi'}(\mu)\|_2 \le 2 \gamma A H^3 \|\pi - \pi'\|_2",
    [
        DISCOUNTED,
        r"\theta, \theta' \in \mathbb{R}^{S \times A}",
        r"g(\theta) := \nabla_\theta V^{\mathrm{softmax}(\theta)}(\mu)",
    ],
    says="""The value is smooth in the logits, and in the probabilities.

    Take rewards in [0, 1], H = 1/(1 − γ) and Euclidean norms. The gradient of V(μ) in the logits of a softmax
    policy is 8H³-Lipschitz. That in the probabilities is 2γAH³-Lipschitz over policies.
    """,
    source="Agarwal, Kakade, Lee and Mahajan (2021), Lemmas D.4 and D.3",
    seen="read at second hand",
    budget=BUDGET,
    note="Both bounds are loose, the more so for a large γ. A smaller constant may go unnoticed.",
)

lojasiewicz = formula(
    "mei20/lem-8",
    r"c \cdot (V^*(\rho) - V^{\pi_\theta}(\rho))"
    r"\le \sqrt{S} \|d^{\pi^*}_\rho / d^{\pi_\theta}_\mu\|_\infty \|\nabla_\theta V^{\pi_\theta}(\mu)\|_2",
    [
        "discounted MDP",
        LOGITS,
        r"\mu, \rho \in \Delta_S; \mu > 0; c := \min_s \sum_a \pi^*(a \mid s) \pi_\theta(a \mid s)",
    ],
    says="""The gradient of a softmax policy is small only near the optimum, or where it shuns a best action.

    Let μ > 0, and let c be the least probability that π_θ gives to the action of a deterministic optimal
    policy. For any ρ, c·(V*(ρ) − V^π(ρ)) ≤ √S·‖d*_ρ/d^π_μ‖_∞·‖∇_θ V^π(μ)‖₂, with occupancies of states.
    """,
    source="Mei, Xiao, Szepesvári and Schuurmans (2020), Lemma 8",
    seen="read at second hand",
    uses=["toolbox/performance-difference", "sutton00/thm-1"],
    budget=BUDGET,
)

WAITING = TabularMDP([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], [[0, 0], [0, 1]], gamma=0.5)


@claim(
    "folklore/undiscounted-gradient",
    source="A common belief, refuted by Nota and Thomas (2020)",
    seen="read at second hand",
    expected="refuted",
    over={
        "mdp": tabular_mdps(2, 2, min_actions=2, gammas=GAMMAS),
        "survival": reals(0.1, 0.9),
        "theta": lambda mdp: arrays(mdp.n_states, low=-2.0, high=2.0),
    },
    examples=[{"mdp": WAITING, "survival": 0.5, "theta": np.zeros(2)}],
    budget=Budget(instances=100),
)
def undiscounted_gradient(mdp: TabularMDP, survival: float, theta: Floats) -> Comparison:
    """The usual update, Σ_t ∇ln π(s_t, a_t)·Q(s_t, a_t) with no factor γ^t, is the gradient of something.

    Let a run survive each step with probability c. The mean update is then G = d·A/(1 − c), with the discount
    c in the occupancy d, and cγ in the advantage A. A gradient has a symmetric Jacobian, and G has not. In
    the example, ∂G(1, 1)/∂θ(0, 1) = 1/18 but ∂G(0, 1)/∂θ(1, 1) = 1/42. Only the logits of action 1 vary here,
    and those of action 0 are 0. The true gradient is `sutton00/thm-1`.
    """
    lived, valued = (mdp.with_setting(Discounted(each)) for each in (survival, survival * mdp.gamma))

    def update(logits: Floats) -> Floats:
        policy = softmax(np.outer(logits, [0, 1]))
        return (occupancy(lived, policy) * advantages(valued, policy))[:, 1] / (1 - survival)

    jacobian = derivative(update, theta)
    return equal(jacobian, jacobian.T)
