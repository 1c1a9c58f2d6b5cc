"""What each law, simplification and sign says about the lemmas' goals, checked in balls at seeded points."""

import math
import random
import time
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pytest
from flint import fmpq

from gammaregret.theory.formulas.evaluating.extents import extents
from gammaregret.theory.formulas.evaluating.reals import exact
from gammaregret.theory.formulas.proving.algebra import Deduction
from gammaregret.theory.formulas.proving.budget import Budget
from gammaregret.theory.formulas.proving.calculus import derivative, smooth
from gammaregret.theory.formulas.proving.facts import Goal, Lemma
from gammaregret.theory.formulas.proving.laws import bellman, catalogue, exponentials, instances
from gammaregret.theory.formulas.proving.logic import Sign, compare, inside, negation, signs_in
from gammaregret.theory.formulas.proving.search import Search
from gammaregret.theory.formulas.proving.terms import Unsupported, variable
from gammaregret.theory.formulas.proving.translating.problem import translated
from tests.theory.formulas.proving.balls import Point, Unknown
from tests.theory.formulas.proving.corpus import Line, lines

LINES = lines("lemmas.txt") + lines("false.txt")
LAWS = (*catalogue.EXACT, *catalogue.OF_SUMS, *catalogue.OF_FUNCTIONS)
FOR_EACH_LAW = [  # Between them, these make every law speak.
    r"\sum_{i=1}^n \sqrt{a_i} \le \sum_{i=1}^n a_i @ a_i \ge 0",
    r"\sum_{t=1}^n (a_t - a_{t+1}) \le a_m @ a_t \ge 0; m \in \mathbb{N}",
    r"\sum_{t=0}^n t\gamma^t + \sum_{t=1}^n \frac{1}{t^2} \le \pi^2 @ 0 \le \gamma < 1",
    r"\sum_i a_i b_i + \sum_i a_i \le \sum_i a_i^2 + \sum_i b_i^2 + \sum_i \sqrt{a_i} @ 0 \le a_i \le 1",
    r"\sum_{k=1}^n \sum_{j=1}^{k-1} a_j a_k \le \binom{n}{m} + n! @ m \in \mathbb{N}",
    r"\|p - q\|_1 \le \mathrm{KL}(p \| q) + \sum_i p_i e^{x_i} + \sum_i p_i x_i"
    r" @ p, q \in \Delta_n; q_i > 0; 0 \le x_i \le 1",
    r"xy + \sin x \le x^p + y^p + y^q + \cos y + \lfloor y \rfloor @ x, y \ge 0",
    r"\log(2xy) - \log x \le \log y + e^{x+y} - e^x e^{2y} + e^y + \sqrt{x} @ x, y > 0",
    r"Q^\pi(s,a) + V^\pi(s) \le V^*(s) + \|V^*\|_\infty @ discounted MDP",
    r"V^\pi_h(s) \le V^*_h(s) @ episodic MDP",
    r"Q^\pi(s,a) \le 1 @ discounted MDP; V^\pi \le V^*",
    r"a_m \le a_n @ m, n \in \mathbb{N}",
]


def budget():
    return Budget(10**6, time.monotonic() + 3600)


def statements(goal, laws):
    """Each with its source. All are said to follow from the goal's facts."""
    facts, deduction = goal.facts, Deduction(goal)
    deduction.question.add(negation(goal.claim), 0)
    yield from (("definitions", each) for each in list(deduction.question.claims)[1:])
    scene = deduction.question.scene()
    offers = [(law.__name__, lemma) for law in laws for lemma in islice(law(scene), 40)]
    with facts.budget.share(0.001):
        (deduction := Deduction(goal)).run()
    for law in (exponentials.numerical, instances.whole_numbers) if deduction.model else ():
        offers += [(law.__name__, lemma) for lemma in law(scene, deduction.model)]
    for name, lemma in offers:
        with facts.budget.share(0.002):
            if all(Search().prove(premise, 5) is not None for premise in lemma.premises):
                yield name, lemma.claim
    for term in [each.term for each in signs_in(goal.claim)] + [atom.term for atom in scene.atoms]:
        yield "simplified", compare(facts.simplified(term), "=", term)
        for end, side in zip(facts.signs.interval(term), (term, -term), strict=True):
            if not isinstance(end.value, float):
                yield "signs", Sign(">" if end.open else "≥", side - end.value)


def checked(line, laws=LAWS):
    """How many statements of each source were seen to hold. One that fails raises."""
    counts = Counter()
    with suppress(Unsupported):
        problem = translated(line.formula, budget())
        for claim in problem.claims:
            facts = problem.facts.assuming(claim.guard)
            points = list(islice((point for seed in range(80) if (point := Point(seed)).meets(facts)), 4))
            ranges = list(bellman.ranges_of_values(inside(claim.claim), facts))
            for name, statement in statements(Goal(facts, claim.claim), laws) if points else ():
                truths = [point.truth(statement) for point in points]
                assert False not in truths, (name, line.text)
                counts[name] += truths.count(True)
            for fact in ranges:
                truths = [each for point in points for each in point.everywhere(fact)]
                assert False not in truths, line.text
                counts["ranges_of_values"] += truths.count(True)
    return counts


def test_every_law_is_true_in_balls():
    sample = [Line(text, True) for text in FOR_EACH_LAW] + random.Random(0).sample(LINES, 12)
    counts = sum(map(checked, sample), Counter())
    silent = {law.__name__ for law in LAWS} - set(+counts)
    assert silent <= {"occupancies"}  # `balls.py` has none. The mutants of its lemmas try it.
    assert all(counts[name] for name in ("simplified", "signs", "definitions", "ranges_of_values"))


@pytest.mark.deep
@pytest.mark.parametrize("line", LINES, ids=str)
def test_the_laws_are_true_in_balls_for_each_formula(line):
    assert min(checked(line).values(), default=0) >= 0  # A false statement fails inside.


def test_a_wrong_law_is_seen_in_balls():
    def wrong(scene):
        return (Lemma("", compare(atom.term, "≤", atom.args[0] - 2)) for atom in scene.of("log"))

    with pytest.raises(AssertionError, match="wrong"):
        checked(Line(r"\log x \le x @ x > 0", True), [wrong])


@pytest.mark.parametrize(
    "text",
    [r"x^y \log(1 + x^2)", r"\sqrt[3]{x + y}/(1 + e^{xy})", r"y^x \sin x \cos(2x)", r"x^{x} \sqrt{1/x}"],
)
def test_a_derivative_is_the_limit_of_its_quotients(text):
    [claim] = translated(Line(text + r" \ge 0", True).formula, budget()).claims
    term, x, step, seen = claim.claim.term, variable("x"), fmpq(1, 10**6), 0
    for point in map(Point, range(30)):
        with suppress(Unknown):
            if point.truth(smooth(term, x)):
                at = point.atom(x, {})
                rise = point.value(term, {x: at + step}) - point.value(term, {x: at - step})
                slope = float(point.value(derivative(term, x), {}))
                assert math.isclose(float(rise / (2 * step)), slope, rel_tol=1e-5, abs_tol=1e-5)
                seen += 1
    assert seen > 10


def test_a_fact_with_an_open_index_is_granted_only_where_the_evaluator_holds_it():
    seen = 0
    for formula in (line.formula for line in LINES):
        opened = [fact for fact in formula.facts if len(fact.over) == 1 and fact.over[0].low is None]
        if formula.setting or not opened or any(each.shape for each in formula.variables.values()):
            continue
        general = translated(formula, budget()).facts.general
        for size in (1, 2, 4):
            spans = extents(formula, {name: np.array([size]) for name in formula.sizes}).spans
            sizes = {variable(name, whole=True): exact(size) for name in formula.sizes}
            held = {k for fact in opened for k in spans[fact][0]}
            for fact in general if not formula.recursive else ():
                if len(fact.indices) == 1:
                    granted = {
                        k
                        for k in range(-3, 9)
                        if Point(0).truth(fact.guard, {**sizes, fact.indices[0]: fmpq(k)})
                    }
                    assert granted <= held, formula
                    seen += bool(granted)
    assert seen > 100
