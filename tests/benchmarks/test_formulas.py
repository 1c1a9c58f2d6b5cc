"""How many more instances a formula tries than the same claim as a function, and what a command costs."""

import runpy
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import assume

from gammaregret import at_most, check, claim, formula
from gammaregret.theory.strategies import reals

EXAMPLE = next((Path(__file__).parents[2] / "examples").glob("*/claims.py"))
FACTS = r"x, a, b \ge 0; x \le a\sqrt{x} + b"


@claim(over={name: reals(0, 100) for name in "xab"})
def self_bounding(x, a, b):
    assume(x <= a * x**0.5 + b)
    return at_most(x, a**2 + 2 * b)


def rate(lemma):
    rates = []
    for seed in range(3):
        start = time.process_time()
        result = check(lemma, seed, witnesses=None)
        rates.append(result.instances / (time.process_time() - start))
        result.require()
    return max(rates)


def test_numbers(figure):
    fast, slow = rate(formula("lemma", r"x \le a^2 + 2b", FACTS)), rate(self_bounding)
    figure("A formula about numbers: instances a second", fast)
    figure("That, over the function claim", fast / slow, "at least 100")


def test_an_mdp(figure):
    statement = r"\|\mathcal{T} V - V^*\|_\infty \le \gamma \|V - V^*\|_\infty"
    fast = rate(formula("lemma", statement, "discounted MDP"))
    figure("A formula about an MDP: instances a second", fast)
    figure(
        "That, over the function claim",
        fast / rate(runpy.run_path(EXAMPLE)["lem_contraction"]),
        "at least 30",
    )


@pytest.mark.parametrize(("verdict", "bound"), [("refuted", "b"), ("proved", "2b")])
def test_the_command(verdict, bound, figure, tmp_path):
    line, times = (
        [Path(sys.executable).with_name("gammaregret"), "check", rf"x \le a^2 + {bound}", "--given", FACTS],
        [],
    )
    for _ in range(5):
        start = time.perf_counter()
        assert subprocess.run(line, cwd=tmp_path, capture_output=True, text=True).stdout.startswith(verdict)
        times.append(time.perf_counter() - start)
    figure(f"gammaregret check, until a lemma about numbers is {verdict}: seconds", min(times), "below 1")
