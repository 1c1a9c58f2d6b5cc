"""What one instance of a cheap lemma costs."""

import runpy
import time
from pathlib import Path

from gammaregret import check

EXAMPLE = next((Path(__file__).parents[2] / "examples").glob("*/claims.py"))


def test_the_contraction_lemma_of_the_example_paper(figure):
    lemma, costs = runpy.run_path(EXAMPLE)["lem_contraction"], []
    for seed in range(5):
        start = time.process_time()
        result = check(lemma, seed, witnesses=None)
        costs.append((time.process_time() - start) / result.instances)
        result.require()
    figure("The contraction lemma: ms an instance", 1e3 * min(costs), "at most 0.6")
