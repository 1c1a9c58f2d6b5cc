"""A release of Hypothesis that moves a private part may cost speed, and nothing else."""

import subprocess
import sys

import pytest

from gammaregret.theory.checking.instances.engines import engine

PROGRAM = """
import importlib
import hypothesis.strategies as st
owner = importlib.import_module("hypothesis.{module}")
{change}
from hypothesis import assume
from gammaregret import Budget, at_most, check, claim, load_witness
from gammaregret.theory.checking import replay
from gammaregret.theory.checking.instances.engines import engine
from gammaregret.theory.strategies import arrays, reals

few = Budget(instances=40, trials=100)
over = {{"n": st.integers(0, 99), "x": arrays(3)}}
false = claim(over=over, budget=few)(lambda n, x: assume(n) and at_most(n * x, 30))
true = claim(over={{"data": st.data()}}, budget=few)(lambda data: at_most(data.draw(reals()), 1))
grows = claim(growing={{"n": (2, 512)}}, budget=few)(lambda n: at_most(n, 1).up_to_constant())
result = check(false)
again = replay(false, load_witness(result.witness.path))
print(engine().__name__, result.verdict, again.verdict, (result.witness.arguments["x"] > 0).sum())
print(check(true).verdict, check(grows).verdict)
"""


def test_this_version_is_driven_the_quick_way():
    assert engine().__name__ == "QuickSource"


@pytest.mark.parametrize(
    ("module", "change"),
    [
        ("internal.escalation", "del owner.InterestingOrigin"),
        ("internal.conjecture.engine", "del owner.ConjectureRunner.new_shrinker"),
        ("internal.conjecture.data", "owner.ConjectureData.for_choices = None"),
    ],
)
def test_a_moved_part_changes_no_verdict(module, change, tmp_path):
    program = PROGRAM.format(module=module, change=change)
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.split() == ["BackendSource", "refuted", "refuted", "1", "survived", "doubted"]
