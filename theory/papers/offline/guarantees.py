"""What a policy loses that was fitted to data, or to an expert."""

from ...statements import Budget, formula
from ..instances import DISCOUNTED

BUDGET = Budget(instances=800)

pessimism = formula(
    "jin21/thm-4.2",
    r"V^\pi_1(\mu) - V^{\hat{\pi}}_1(\mu) \le 2 \sum_{h=1}^H \sum_{s,a} d^\pi_h(s,a) \Gamma_h(s,a);"
    r"\hat{V}_1 \le V^{\hat{\pi}}_1",
    [
        "episodic MDP",
        r"\Gamma \in \mathbb{R}^{H \times S \times A}; \Gamma \ge 0; u \in [-1, 1]^{H \times S \times A}",
        r"B_h := r_h + P_h \hat{V}_{h+1} + u_h \odot \Gamma_h",
        r"\hat{Q}_h := \min(\max(B_h - \Gamma_h, 0), H - h + 1)",
        r"\hat{V}_h(s) := \max_a \hat{Q}_h(s,a); \hat{\pi} := \mathrm{greedy}(\hat{Q})",
    ],
    says="""A pessimist competes with any policy, up to the uncertainty along that policy's own path.

    In an episodic MDP let B_h be any table within Γ_h of r_h + P_h V̂_{h+1}. Let Q̂_h be B_h − Γ_h, clipped
    to [0, H − h + 1], and V̂_h = max_a Q̂_h. The greedy policy earns at least V̂_1, and falls short of any
    policy π by at most 2Σ_h E_π Γ_h(s_h, a_h). The paper states this for π*, and its proof gives it for all.
    """,
    source="Jin, Yang and Wang (2021), Theorem 4.2",
    seen="read at second hand",
    uses=["jin21/lem-a.1"],
    budget=BUDGET,
)

bellman_error = formula(
    "xie20/thm-2",
    r"V^\pi(\mu) - V^{\pi'}(\mu) \le H \langle x - y, \mathcal{T} Q - Q \rangle"
    r"\le 2 H \sqrt{C} \sqrt{\langle \nu, (\mathcal{T} Q - Q)^2 \rangle}",
    [
        DISCOUNTED,
        r"\pi' := \mathrm{greedy}(Q); x := d^\pi_\mu \odot \pi; y := d^{\pi'}_\mu \odot \pi'",
        r"w \in \mathbb{R}^{S \times A}; w > 0; \nu := w / \sum_{s,a} w(s,a)",
        r"C := \max(\langle x, x / \nu \rangle, \langle y, y / \nu \rangle)",
    ],
    says="""A greedy policy loses only by the Bellman errors on its own path and on that of its rival.

    Take any table Q, any π and H = 1/(1 − γ). Let x and y be the occupancies over pairs of π and of the
    greedy policy of Q. That policy falls short of π by at most HΣ(x − y)(TQ − Q). For a distribution ν > 0
    over pairs, this is at most 2H√(C·Σν(TQ − Q)²), where C is the larger of Σx²/ν and Σy²/ν.
    """,
    source="Xie and Jiang (2020), Theorem 2",
    seen="recalled",
    budget=BUDGET,
)

imitation = formula(
    "ross10/thm-2.1",
    r"V^{\pi'}_1(\mu) - V^\pi_1(\mu) \le H \sum_{h=1}^H \langle d^{\pi'}_h, m_h \rangle;"
    r"V^{\pi'}_1(\mu) - V^\pi_1(\mu) \le u \sum_{h=1}^H \langle d^\pi_h, m_h \rangle",
    [
        "episodic MDP",
        r"W \in \mathbb{R}^{H \times S \times A}; \pi' := \mathrm{greedy}(W)",
        r"m_h(s) := \sum_a \pi_h(a \mid s) (1 - \pi'_h(a \mid s))",
        r"u := \max_{h,s,a} (V^{\pi'}_h(s) - Q^{\pi'}_h(s,a))",
    ],
    says="""An imitator's errors cost H each on the expert's path, but only what they truly cost on its own.

    Take rewards in [0, 1], a deterministic expert π′, and the probability m_h(s) that π departs from it. Then
    π falls short by at most HΣ_h E_π′ m_h(s_h), which is H²ε for a mean error of ε. With
    u = max(V^π′ − Q^π′), it also falls short by at most uΣ_h E_π m_h(s_h). Any deterministic policy is greedy
    for some table W.
    """,
    source="Ross and Bagnell (2010), Theorem 2.1, and Ross, Gordon and Bagnell (2011), Theorem 2.2",
    seen="recalled",
    budget=BUDGET,
)
