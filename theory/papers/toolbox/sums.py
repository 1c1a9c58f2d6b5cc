"""Sums, recursions and means of any length."""

from ...statements import Budget
from .numbers import lemma

inverse_roots = lemma(
    "toolbox/inverse-roots", r"\sum_{t=1}^n 1/\sqrt{t} \le 2\sqrt{n}", says="Σ_{t≤n} 1/√t ≤ 2√n."
)

harmonic = lemma(
    "toolbox/harmonic",
    r"\ln(n + 1) \le \sum_{t=1}^n 1/t \le 1 + \ln n",
    says="ln(n + 1) ≤ Σ_{t≤n} 1/t ≤ 1 + ln n.",
)

inverse_squares = lemma(
    "toolbox/inverse-squares",
    r"\sum_{t=1}^n 1/t^2 \le \pi^2/6",
    says="Σ_{t≤n} 1/t² ≤ π²/6. So a union bound over all times may give step t the share 6/(π²t²) of δ.",
    source="Euler (1740)",
)

cauchy_schwarz = lemma(
    "toolbox/cauchy-schwarz",
    r"\sum_{i=1}^n a_i b_i \le \sqrt{\sum_{i=1}^n a_i^2} \sqrt{\sum_{i=1}^n b_i^2}",
    says="For any numbers a_i and b_i, Σ a_i b_i ≤ ‖a‖₂‖b‖₂.",
    source="Cauchy (1821)",
)

mean_of_logarithms = lemma(
    "toolbox/am-gm",
    r"\sum_{i=1}^d \ln x_i \le d \ln(\frac{1}{d} \sum_{i=1}^d x_i)",
    "x_i > 0",
    says="""The geometric mean of d positive numbers is at most their arithmetic mean.

    For the eigenvalues of a positive definite V, this says ln det V ≤ d ln(tr V/d).
    """,
    source="Cauchy (1821)",
)

perturbed_contraction = lemma(
    "toolbox/perturbed-contraction",
    r"a_n \le \gamma^n a_0 + \frac{b}{1 - \gamma}",
    [r"0 \le \gamma < 1", r"b \ge 0", r"a_{k+1} \le \gamma a_k + b"],
    says="""If a_{k+1} ≤ γa_k + b for all k, with γ in [0, 1) and b ≥ 0, then a_n ≤ γ^n·a_0 + b/(1 − γ).

    This is how the error of value iteration falls when each backup is off by at most b.
    """,
)

running_average = lemma(
    "toolbox/running-average",
    r"\prod_{j=1}^t (1 - \alpha_j) + \sum_{i=1}^t \alpha_i \prod_{j=i+1}^t (1 - \alpha_j) = 1",
    says="""After t updates Q ← (1 − α_i)Q + α_i·target, the weights of the start and the targets sum to 1.

    The start has the weight Π_{j≤t} (1 − α_j), and target i has α_i Π_{j=i+1}^t (1 − α_j).
    """,
    budget=Budget(instances=100),
)

maxima = lemma(
    "toolbox/maxima",
    r"|\max_{i \in [n]} a_i - \max_{i \in [n]} b_i| \le \max_{i \in [n]} |a_i - b_i|",
    says="|max a_i − max b_i| ≤ max |a_i − b_i|. This is why the Bellman operator contracts.",
)

change_of_mean = lemma(
    "toolbox/change-of-mean",
    r"|\sum_{i=1}^n (p_i - q_i) v_i| \le \frac{H}{2} \|p - q\|_1",
    [r"p, q \in \Delta_n", r"0 \le v_i \le H"],
    says="The means of values in [0, H] under the distributions p and q differ by at most H‖p − q‖₁/2.",
)

largest_variance = lemma(
    "toolbox/popoviciu",
    r"\mathrm{Var}_{i \sim p}[v_i] \le H^2/4",
    [r"p \in \Delta_n", r"0 \le v_i \le H"],
    says="Values in [0, H] have a variance of at most H²/4, under any distribution on finitely many.",
    source="Popoviciu (1935)",
)
