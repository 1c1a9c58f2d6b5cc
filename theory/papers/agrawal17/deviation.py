"""The L1 error of observed frequencies, with and without the number of points."""

import numpy as np
from sympy import log, sqrt

from ...._base.checks import Floats
from ...statements import Bound, Comparison, at_most, claim
from ..symbols import S, delta, n
from ..toolbox.means import FAIR, LEVEL, NOTE, l1_errors, rolls

FREE_OF_S = Bound(sqrt(2 * log(1 / delta) / n), trivial=1, horizon=n, where=LEVEL)
WITH_S = Bound(sqrt((S - 1) / n) + sqrt(2 * log(1 / delta) / n), trivial=2, horizon=n, where=LEVEL)


@claim(
    "agrawal17/lem-c.2-literal",
    source="Agrawal and Jia (2017), Lemma C.2",
    seen="recalled",
    expected="refuted",
    examples=[
        {"p": np.full(10, 1 / 10), "n": 3, "delta": 0.5},
        {"p": np.full(41, 1 / 41), "n": 14, "delta": 0.05},
    ],
    bound=FREE_OF_S,
    **rolls(),
)
def free_of_the_size(p: Floats, n: int, delta: float, rng: np.random.Generator) -> Comparison:
    """The error of observed frequencies does not depend on the number of points.

    Let p̂ be the frequencies in n independent draws from a distribution p on S points. Let Z be the largest
    (p̂ − p)ᵀv over v in [0, 1]^S, which is ½‖p̂ − p‖₁. With probability at least 1 − δ, Z ≤ √(2 ln(1/δ)/n).

    This reading fails, because n draws miss at least S − n points. For a uniform p, Z ≥ 1 − n/S in every
    sample. At S = 10, n = 3 and δ = ½, that is 0.7 against 0.680. Qian, Fruit, Pirotta and Lazaric (2020)
    discuss the lemma.
    """
    errors, largest = l1_errors(p, n, rng)
    within = at_most(errors / 2, FREE_OF_S(n=n, delta=delta), trivial=largest / 2)
    return within.with_probability(1 - delta, independent=True)


@claim(
    "agrawal17/lem-c.2",
    source="After Agrawal and Jia (2017), Lemma C.2",
    seen="recalled",
    examples=[{"p": np.full(64, 1 / 64), "n": 1000, "delta": 0.5}, {"p": FAIR, "n": 1000, "delta": 0.01}],
    bound=WITH_S,
    uses=["toolbox/azuma"],
    note=NOTE,
    **rolls(),
)
def with_the_size(p: Floats, n: int, delta: float, rng: np.random.Generator) -> Comparison:
    """The number of points sets the mean error of observed frequencies, but not the spread around it.

    Let p̂ be the frequencies in n independent draws from a distribution p on S points. With probability at
    least 1 − δ, ‖p̂ − p‖₁ ≤ √((S − 1)/n) + √(2 ln(1/δ)/n). The first term bounds the mean. The second is
    McDiarmid's inequality, since one draw moves the error by at most 2/n.
    """
    errors, largest = l1_errors(p, n, rng)
    within = at_most(errors, WITH_S(S=len(p), n=n, delta=delta), trivial=largest)
    return within.with_probability(1 - delta, independent=True)
