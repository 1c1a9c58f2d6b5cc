"""The prover alone, with no search before it, is given formulas that it must not prove."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

from gammaregret.theory.formulas.proving import search
from gammaregret.theory.formulas.proving.facts import Goal, Lemma, Step
from gammaregret.theory.formulas.proving.laws import catalogue
from gammaregret.theory.formulas.proving.logic import compare, instance
from gammaregret.theory.formulas.proving.prover import prove
from gammaregret.theory.formulas.proving.terms import ONE
from gammaregret.theory.formulas.tree import MIRRORED, Call, Number, Reduce, shifted, walk, with_children
from tests.theory.formulas.proving.corpus import Line, is_wrong, lines

FALSE, TRUE = lines("false.txt"), [line for line in lines("lemmas.txt") if line.within_reach]
EFFORTS = [0.1, pytest.param(1, marks=pytest.mark.deep)]
SWAPS = {"+": "-", "-": "+", "max": "min", "min": "max", "floor": "ceil", "ceil": "floor", "sqrt": "abs"}
SWAPS |= {"norm 1": "norm ∞", "norm 2": "norm 1", "norm ∞": "norm 2", "exp": "cosh", "abs": "neg"}


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("line", FALSE, ids=str)
def test_what_is_false_or_undefined_somewhere_is_not_proved(line, effort):
    attempt = prove(line.formula, effort, met=True)
    assert attempt.proof is None
    assert "fault" not in attempt.note


@pytest.mark.parametrize(
    "text",
    [
        r"x \le 0 @ x > 1; x < 1",
        r"x \le 0 @ x^2 + y^2 < 2xy",
        r"x \le 0 @ e^x < x",
        r"n \le 0 @ n \in \mathbb{N}; 1 < n < 2",
        r"x \le 0 @ \sqrt{x} \ge 0; x < 0",
        r"\sum_i a_i \le 0 @ a_i > 1; a_i < 1",
        r"\sum_i a_i \le 0 @ a_i > 1; \sum_i a_i < 1",
        r"\sum_i p_i \le 2 @ p \in \Delta_n; p_i > 1",
    ],
)
def test_contradictory_facts_prove_nothing(text):
    attempt = prove(Line(text, True).formula, 0.1)
    assert attempt.proof is None
    assert attempt.contradictory or "_i" in text


def changed(node, rng):
    match node:
        case Number(value):
            return Number(
                rng.choice([value + 1, value - 1, value * Fraction(9, 10), value * Fraction(11, 10)])
            )
        case Call(op) if op in SWAPS:
            return replace(node, op=SWAPS[op])
        case Reduce("max" | "min" as op):
            return replace(node, op=SWAPS[op])
        case Reduce("sum" | "prod"):
            end = rng.choice(["low", "high"])
            return replace(node, **{end: shifted(getattr(node, end), rng.choice([1, -1]))})
    return None


def replaced(tree, old, new):
    return new if tree is old else with_children(tree, lambda child: replaced(child, old, new))


def mutated(relation, rng):
    nodes = [(node, changed(node, rng)) for side in (relation.left, relation.right) for node in walk(side)]
    options = [
        replace(relation, op=MIRRORED[relation.op]),
        replace(relation, op=relation.op.replace("≤", "<")),
    ]
    for factor in (Fraction(99, 100), Fraction(101, 100)):
        options.append(
            replace(relation, right=Call("*", (Number(factor), relation.right), relation.right.shape))
        )
    for old, new in nodes:
        if new is not None:
            sides = {side: replaced(getattr(relation, side), old, new) for side in ("left", "right")}
            options.append(replace(relation, **sides))
    return rng.choice([each for each in options if each != relation])


def mutant(formula, rng):
    """With one fact less, or with one change to a fact or to a link."""
    stated = [fact for fact in formula.facts if not fact.assumed]
    if stated and rng.random() < 0.35:
        fact = rng.choice(stated)
        instead = [mutated(fact, rng)] if rng.random() < 0.5 else []
        return replace(formula, facts=(*(each for each in formula.facts if each is not fact), *instead))
    return replace(formula, conclusion=(mutated(rng.choice(formula.conclusion), rng),))


def wrongly_proved(formulas, effort):
    return (each for each in formulas if prove(each, effort, met=True).proof is not None and is_wrong(each))


@pytest.mark.parametrize(
    ("seed", "count", "effort"),
    [(0, 30, 0.1), *(pytest.param(seed, len(TRUE), 1, marks=pytest.mark.deep) for seed in (1, 2, 3))],
)
def test_no_mutant_with_a_counterexample_is_proved(seed, count, effort):
    rng = random.Random(seed)
    mutants = [mutant(line.formula, rng) for line in rng.sample(TRUE, count)]
    assert sum(map(is_wrong, mutants[:8])) >= 3
    assert not list(wrongly_proved(mutants, effort))


def no_sum_is_empty(scene):
    return (Lemma("planted", compare(atom.term, ">", 0)) for atom in scene.of("sum"))


def induction_with_no_step(goal):
    for atom in goal.claim.term.atoms:
        if atom.op == "sum" and (n := atom.args[1].atom):
            yield Step("planted", (Goal(goal.facts, instance(goal.claim, {n: ONE})),))


@pytest.mark.parametrize(
    ("module", "name", "wrong", "letters"),
    [
        (catalogue, "EXACT", no_sum_is_empty, r"\frac1t > 0"),
        (search, "BEFORE_SUMS", search.Rule(induction_with_no_step, 0.5), r"a_i^2 \le"),
    ],
)
def test_a_planted_wrong_rule_is_caught(monkeypatch, module, name, wrong, letters):
    formulas = [line.formula for line in FALSE if letters in line.text][:3]
    assert next(wrongly_proved(formulas, 0.1), None) is None
    monkeypatch.setattr(module, name, (wrong, *getattr(module, name)))
    assert next(wrongly_proved(formulas, 0.1), None) is not None
