"""How well the advantages of one policy predict the value of another.

The surrogate of π′ is V^π(μ) + H·Σ_s d^π_μ(s)g(s), where g(s) = Σ_a π′(s, a)A^π(s, a). Δ is the size of its
error, which the papers bound from one side.
"""

from ....mdps import TabularMDP
from ...statements import Budget, formula
from ..instances import DISCOUNTED

BUDGET = Budget(instances=800)
SURROGATE = [
    DISCOUNTED,
    r"g(s) := \sum_a \pi'(a \mid s) A^\pi(s,a)",
    r"\Delta := |V^{\pi'}(\mu) - V^\pi(\mu) - H \langle d^\pi_\mu, g \rangle|",
]
SWITCHING = TabularMDP([[[1, 0], [0, 1]]] * 2, [[0, 1], [1, 0]], gamma=0.25)
DISTANCE = r"\alpha := \max(\mathrm{TV}(\pi, \pi'))"

value_difference = formula(
    "jin21/lem-a.1",
    r"\hat{V}_1(\mu) - V^\pi_1(\mu) = \sum_{h=1}^H \sum_s d^\pi_h(s) \sum_a ("
    r"(\pi'_h(a \mid s) - \pi_h(a \mid s)) \hat{Q}_h(s,a)"
    r"+ \pi_h(a \mid s) (\hat{Q}_h(s,a) - r_h(s,a) - P_h \hat{V}_{h+1}(s,a)))",
    ["episodic MDP", r"\hat{V}_h(s) := \sum_a \pi'_h(a \mid s) \hat{Q}_h(s,a)"],
    says="""The error of any estimate of a value is a sum of Bellman errors and of gaps between the policies.

    In an episodic MDP take any policies π and π′, any tables Q̂_h, and V̂_h(s) = Σ_a π′_h(s, a)Q̂_h(s, a).
    Then V̂_1 − V^π_1 = Σ_h E_π[Σ_a (π′_h − π_h)(s_h, a)Q̂_h(s_h, a) + (Q̂_h − r_h − P_h V̂_{h+1})(s_h, a_h)].
    """,
    source="Jin, Yang and Wang (2021), Lemma A.1, after Cai, Yang, Jin and Wang (2020)",
    seen="recalled",
    budget=BUDGET,
)

conservative_step = formula(
    "kakade02/thm-4.1",
    r"\Delta \le \frac{2 \epsilon \gamma H \alpha^2}{1 - \gamma (1 - \alpha)}",
    [
        *SURROGATE,
        r"0 \le \alpha \le 1; \pi' := (1 - \alpha) \pi + \alpha \pi''",
        r"\epsilon := \max_s |\sum_a \pi''(a \mid s) A^\pi(s,a)|",
    ],
    says="""For a small step towards another policy, the surrogate errs only to second order.

    Let π′ = (1 − α)π + απ″ with α in [0, 1], H = 1/(1 − γ), and ε = max_s |Σ_a π″(s, a)A^π(s, a)|. Then
    V^π′(μ) is within 2εγHα²/(1 − γ(1 − α)) of its surrogate, V^π(μ) + H·Σ d^π_μ(s)π′(s, a)A^π(s, a).
    """,
    source="Kakade and Langford (2002), Theorem 4.1, as in Schulman et al. (2015), (6)",
    seen="read at second hand",
    uses=["toolbox/performance-difference"],
    budget=BUDGET,
)

trust_region_as_it_reads = formula(
    "schulman15/thm-1-literal",
    r"V^\pi(\mu) + H \langle d^\pi_\mu, g \rangle - V^{\pi'}(\mu) \le 2 \gamma H^2 \alpha^2 \|A^\pi\|_\infty",
    [*SURROGATE[:2], DISTANCE],
    says="""V^π′(μ) falls short of its surrogate by at most 2γH²α²‖A^π‖_∞, where α = max_s TV(π(s), π′(s)).

    So the proceedings of ICML 2015 have it, with costs for rewards and an ε that is at most ‖A^π‖_∞. Let
    action a lead to state a and pay 1 just if it changes the state. Take γ = ¼, the uniform π, and a π′ that
    always leaves the start for good. The shortfall is ⅙, and the bound ⅑. The ratio there is 2(1 − γ), so the
    4 of the paper's later versions, `schulman15/thm-1`, is the best constant.
    """,
    source="Schulman, Levine, Moritz, Jordan and Abbeel (2015), Theorem 1",
    seen="read",
    expected="refuted",
    examples=[{"mdp": SWITCHING, "pi": [[0.5, 0.5]] * 2, "pi'": [[0, 1]] * 2, "mu": [1, 0]}],
    budget=Budget(instances=6000),
)

trust_region = formula(
    "schulman15/thm-1",
    r"\Delta \le 4 \gamma H^2 \alpha^2 \|A^\pi\|_\infty",
    [*SURROGATE, DISTANCE],
    says="""Within a trust region, the surrogate errs only to second order.

    Let α = max_s TV(π(s), π′(s)) and H = 1/(1 − γ). Then V^π′(μ) is within 4γH²α²‖A^π‖_∞ of its surrogate,
    V^π(μ) + H·Σ d^π_μ(s)π′(s, a)A^π(s, a).
    """,
    source="Schulman, Levine, Moritz, Jordan and Abbeel (2015), Theorem 1, as in its later versions",
    seen="recalled",
    uses=["toolbox/performance-difference"],
    budget=BUDGET,
)

mean_distance = formula(
    "achiam17/cor-1",
    r"\|d^{\pi'}_\mu - d^\pi_\mu\|_1 \le b; \Delta \le H b \|g\|_\infty",
    [*SURROGATE, r"b := 2 \gamma H \langle d^\pi_\mu, \mathrm{TV}(\pi, \pi') \rangle"],
    says="""The policies need be close only on average, in the states that the old one visits.

    Let H = 1/(1 − γ), b = 2γH·Σ_s d^π_μ(s)·TV(π(s), π′(s)) and g(s) = Σ_a π′(s, a)A^π(s, a). The two
    occupancies of states are within b in L1, and V^π′(μ) is within Hb‖g‖_∞ of its surrogate, V^π(μ) + H·Σ
    d^π_μ(s)g(s).
    """,
    source="Achiam, Held, Tamar and Abbeel (2017), Lemma 3 and Corollary 1",
    seen="recalled",
    uses=["toolbox/performance-difference"],
    budget=BUDGET,
)
