"""The time that the prover takes on formulas that were written without sight of its rules."""

import statistics
import time

from gammaregret.theory.formulas.proving.prover import prove
from tests.theory.formulas.proving.corpus import lines


def test_most_are_proved_and_the_median_takes_under_half_a_second():
    proved, seconds = [], []
    for formula in [line.formula for line in lines("unseen.txt")]:
        start = time.perf_counter()
        proved.append(prove(formula).proof is not None)
        seconds.append(time.perf_counter() - start)
    print(
        f"{sum(proved[:60])} of 60 lemmas, {sum(proved[60:])} of 20 steps, {statistics.median(seconds):.2f} s"
    )
    assert sum(proved[:60]) >= 52
    assert sum(proved[60:]) >= 14
    assert statistics.median(seconds) < 0.5
