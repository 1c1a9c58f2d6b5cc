"""One prompt, with a reference distribution q over its m answers and a reward for each."""

from fractions import Fraction

from ...statements import Budget, formula

BUDGET = Budget(instances=800)
BEST_OF_N = [  # The answers are sorted by their rewards, which all differ.
    r"q \in \Delta_m; q > 0; n \in \mathbb{N}; n \ge 2",
    r"F_i := \sum_{j=1}^i q_j; p_i := F_i^n - F_{i-1}^n",
]
DIVERGENCE = r"\sum_{i=1}^m p_i \ln \frac{p_i}{q_i}"

direct_preferences = formula(
    "rafailov23/eq-4",
    r"\langle p, r \rangle - \beta \mathrm{KL}(p, q) = \beta \ln Z - \beta \mathrm{KL}(p, p^*);"
    r"\frac{e^{r_i}}{e^{r_i} + e^{r_j}} = \frac{1}{1 + e^{u_j - u_i}}",
    [
        r"p, q \in \Delta_m; q > 0; r \in \mathbb{R}^m; \beta > 0",
        r"Z := \langle q, \exp(r / \beta) \rangle; p^* := q \odot \exp(r / \beta) / Z",
        r"u := \beta \ln(p^* / q)",
    ],
    says="""Under a KL penalty the best answers follow a Gibbs distribution, which tells the preferences.

    Let Z = Σ q·exp(r/β) and p* = q·exp(r/β)/Z. Every p has pᵀr − β KL(p, q) = β ln Z − β KL(p, p*). And with
    u = β ln(p*/q), the Bradley–Terry probability of answer i over j is the logistic function of u_i − u_j.
    """,
    source="Rafailov, Sharma, Mitchell, Ermon, Manning and Finn (2023), (4) to (6)",
    seen="recalled",
    budget=BUDGET,
)

best_of_n_as_believed = formula(
    "folklore/best-of-n",
    DIVERGENCE + r" = \ln n - \frac{n - 1}{n}",
    BEST_OF_N,
    says="""The best of n draws from q is at the KL divergence ln n − (n − 1)/n from q.

    With q = (½, ½) and n = 2 the best has the distribution (¼, ¾), whose divergence is 0.131, and not 0.193.
    The formula is an upper bound, `beirami24/thm-3.1`.
    """,
    source="A common belief, refuted by Beirami et al. (2024)",
    seen="read",
    expected="refuted",
    examples=[{"m": 2, "n": 2, "q": [Fraction(1, 2)] * 2}],
)

best_of_n = formula(
    "beirami24/thm-3.1",
    DIVERGENCE + r" \le \ln n - \frac{n - 1}{n}; \sum_{i=1}^m p_i (F_{i-1} + q_i / 2) \le \frac{n}{n + 1}",
    BEST_OF_N,
    says="""The best of n draws strays little from the reference, and cannot always win.

    Sort the answers by their distinct rewards, and let F be the cumulative sums of q. The best of n ≥ 2 draws
    has p_i = F_i^n − F_{i−1}^n, and KL(p, q) ≤ ln n − (n − 1)/n. With a tie as half a win, it beats a draw
    from q with probability at most n/(n + 1). We read the first in the abstract, and recall the second.
    """,
    source="Beirami et al. (2024), Theorem 3.1",
    seen="read",
    budget=BUDGET,
)
