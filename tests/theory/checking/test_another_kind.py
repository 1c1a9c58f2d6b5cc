"""A kind of claim that knows nothing of Hypothesis or floats goes through the same stages."""

from dataclasses import dataclass
from fractions import Fraction

from gammaregret import at_most, claim, load_witness
from gammaregret.theory.checking import replay
from gammaregret.theory.checking.instances.instance import Instance
from gammaregret.theory.checking.interfaces import Method, Proof
from gammaregret.theory.checking.pipeline import run
from gammaregret.theory.checking.search.examiner import Account


@dataclass
class Sevenths:
    most: int

    def examples(self):
        return []

    def restore(self, arguments, choices):
        return Instance(arguments) if 0 <= arguments["x"] <= self.most else None

    def shrink(self, instance, fails):
        any(fails(Instance({"x": Fraction(whole)})) for whole in range(self.most + 1))

    def search(self, examiner):
        for sevenths in range(7 * self.most - 1, 0, -1):
            examiner.examine(Account(), Instance({"x": Fraction(sevenths, 7)}), 0)

    def __call__(self, claim, heartbeat):
        return Method(
            self, self.search, lambda at, _: claim(**at.arguments).outcome, prove=lambda: Proof(("By hand.",))
        )


def lemma():
    return claim("square")(lambda x: at_most(x * x, 4 * x))


def test_its_counterexample_is_shrunk_saved_and_tried_again(tmp_path):
    found = run(lemma(), 0, "quick", folder=tmp_path, kind=Sevenths(9))
    assert (found.verdict, found.witness.arguments, found.witness.choices) == ("refuted", {"x": 5}, None)
    assert replay(lemma(), load_witness(found.witness.path), kind=Sevenths(9)).verdict == "refuted"
    again = run(lemma(), 0, "quick", folder=tmp_path, kind=Sevenths(9))
    assert (again.verdict, again.informative_stored, again.informative_generated) == ("refuted", 1, 0)


def test_a_saved_counterexample_that_it_no_longer_admits_is_passed_over(tmp_path):
    run(lemma(), 0, "quick", folder=tmp_path, kind=Sevenths(9))
    result = run(lemma(), 0, "quick", folder=tmp_path, kind=Sevenths(4))
    assert (result.verdict, result.instances) == ("proved", 27)
