"""How much the checker catches: `make power` prints the tables, and writes them to docs/power.md.

With some of the names in `SECTIONS` as arguments, it measures only those.
"""

import re
import sys
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import hypothesis
import numpy as np

from gammaregret import Budget, all_of, check, check_agent
from gammaregret._base.workers import run_all
from gammaregret.algorithms import DoubleQ, KernelQ
from gammaregret.mdps import Gram
from gammaregret.theory.ledger import LEDGER
from gammaregret.theory.statements import Comparison
from tests.faults import constants, kernel, planning, rounding, tabular
from tests.faults.lemmas import LEMMAS

PAGE = Path(__file__).parents[2] / "docs" / "power.md"

SEEDS, TRUE_SEEDS, THEOREM_SEEDS = range(10), range(3), range(1)
KERNEL_SETTINGS = Gram(0.5 ** np.abs(np.arange(6) - np.arange(6)[:, None])), 0.3, 1.5
MODULES = {"tabular": tabular, "kernel": kernel}
STEPS = {
    "tabular": ["liu/lem-4.2.3", "liu/lem-4.2.4-i"],
    "kernel": ["liu/lem-5.4.22-lower", "liu/lem-5.4.22-upper"],
}


def compared(kind, learner, **options):
    if kind == "tabular":
        return check_agent(learner, like=DoubleQ(), witnesses=None, **options)
    return check_agent(
        partial(learner, *KERNEL_SETTINGS), like=KernelQ(*KERNEL_SETTINGS), witnesses=None, **options
    )


def caught_by(ids, kind, learner):
    """Ledger claims, with the learner in place of ours. They need its `q_values`."""
    agent = learner if kind == "tabular" else lambda *settings: partial(learner, *settings)
    for claim in map(LEDGER.get, ids):
        # A Python step is dear, so the lemmas get a larger budget.
        budget = replace(claim.budget, steps=max(claim.budget.steps, 20_000_000))
        examples = [example | {"agent": agent} for example in claim.examples[:1]]
        over = claim.strategy().map(lambda arguments: arguments | {"agent": agent})
        if (
            check(replace(claim, over=over, examples=examples, budget=budget), witnesses=None).verdict
            == "refuted"
        ):
            return True
    return False


def fault_row(job):
    kind, name = job
    learner = MODULES[kind].FAULTS[name]
    result = compared(kind, learner)
    caught = result.verdict == "refuted" or "two runs from one seed differ" in (result.error or "")
    return caught_by(STEPS[kind], kind, learner), caught


def plain_hypothesis_refutes(claim, seed):
    """`@given` with as many examples as we have instances, and our tolerance."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=Budget().instances,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(claim.strategy())
    def test(arguments):
        outcome = claim(**arguments)
        comparison = outcome if isinstance(outcome, Comparison) else all_of(outcome)
        assert not comparison.broken
        assert not comparison.nan

    try:
        test()
    except (AssertionError, ArithmeticError, ValueError, ExceptionGroup):
        return True
    return False


def lemma_row(name):
    true, wrong = LEMMAS[name]
    ours = sum(check(wrong, seed, witnesses=None).verdict == "refuted" for seed in SEEDS)
    plain = None if wrong.takes_rng else sum(plain_hypothesis_refutes(wrong, seed) for seed in SEEDS)
    return ours, plain, sum(check(true, seed, witnesses=None).verdict != "survived" for seed in TRUE_SEEDS)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def faults_table(kind):
    names = list(MODULES[kind].FAULTS)
    rows = run_all(f"{kind} faults", fault_row, [(kind, name) for name in names], workers=None)
    body = [
        [name, *("caught" if caught else "" for caught in row)] for name, row in zip(names, rows, strict=True)
    ]
    total = [f"**Of {len(rows)}**", *(f"**{count}**" for count in np.sum(rows, axis=0))]
    return table(["Fault", "The lemmas", "Comparison"], [*body, total])


def lemmas_table():
    rows = run_all("lemmas", lemma_row, list(LEMMAS), workers=None)
    body = [
        [name, ours, "n/a" if plain is None else plain, false]
        for name, (ours, plain, false) in zip(LEMMAS, rows, strict=True)
    ]
    ours, plain, false = (
        [count for count in column if count is not None] for column in zip(*rows, strict=True)
    )
    shares = [f"**{sum(counts)} of {len(counts) * len(SEEDS)}**" for counts in (ours, plain)]
    total = ["**All**", *shares, f"**{sum(false)} of {len(false) * len(TRUE_SEEDS)}**"]
    return table(
        ["Lemma", "Wrong one refuted", "By plain Hypothesis", "True one did not survive"], [*body, total]
    )


def rounding_row(name):
    claim = (rounding.TRUE | rounding.FALSE)[name]
    verdicts = [check(claim, seed, witnesses=None).verdict for seed in SEEDS]
    plain = sum(plain_hypothesis_refutes(claim, seed) for seed in SEEDS)
    return verdicts.count("refuted"), verdicts.count("inconclusive"), plain


def rounding_table(facts):
    rows = run_all("rounding", rounding_row, list(facts), workers=None)
    body = [[name, *row] for name, row in zip(facts, rows, strict=True)]
    total = ["**All**", *(f"**{count} of {len(rows) * len(SEEDS)}**" for count in np.sum(rows, axis=0))]
    return table(["Fact", "Refuted", "Inconclusive", "Fails under plain Hypothesis"], [*body, total])


def theorem_refutes(job):
    fault, id, seed = job
    with planning.broken(planning.THEOREMS[id], fault):
        return check(LEDGER[id], seed, stored=False, witnesses=None).verdict == "refuted"


def theorems_table():
    jobs = list(product(planning.FAULTS, planning.THEOREMS, THEOREM_SEEDS))
    runs = np.reshape(run_all("theorems", theorem_refutes, jobs, workers=None), (len(planning.FAULTS), 2, -1))
    rows = runs.all(axis=2)
    body = [
        [name, *("caught" if caught else "" for caught in row)]
        for name, row in zip(planning.FAULTS, rows, strict=True)
    ]
    total = [f"**Of {len(rows)}**", *(f"**{count}**" for count in rows.sum(axis=0))]
    return table(["Fault", "Theorem 4.2.1", "Theorem 5.4.17"], [*body, total])


def constants_row(job):
    name, wrong = job
    return sum(
        check(constants.PAIRS[name](wrong), seed, witnesses=None).verdict == "doubted" for seed in SEEDS
    )


def constants_table():
    jobs = list(product(constants.PAIRS, (True, False)))
    rows = np.reshape(run_all("constants", constants_row, jobs, workers=None), (-1, 2))
    body = [[name, *row] for name, row in zip(constants.PAIRS, rows.tolist(), strict=True)]
    total = ["**All**", *(f"**{count} of {len(rows) * len(SEEDS)}**" for count in rows.sum(axis=0))]
    return table(["Pair", "Wrong one doubted", "True one doubted"], [*body, total])


SECTIONS = {
    "constants": ("Statements that hide a constant", constants_table),
    "theorems": ("Agents that do not plan, against the theorem alone", theorems_table),
    "lemmas": ("Wrong lemmas", lemmas_table),
    "true": ("True facts that invite rounding", partial(rounding_table, rounding.TRUE)),
    "false": ("False facts at the extremes", partial(rounding_table, rounding.FALSE)),
    "tabular": ("Faulty versions of Algorithm 2", partial(faults_table, "tabular")),
    "kernel": ("Faulty versions of Algorithm 3", partial(faults_table, "kernel")),
}

if __name__ == "__main__":
    from tests.faults import power  # Workers find the functions by this name.

    for title, make in (power.SECTIONS[name] for name in sys.argv[1:] or SECTIONS):
        sys.stdout.write(section := f"## {title}\n\n{make()}")
        before, after = re.split(rf"## {title}\n\n(?:\|.*\n)*", PAGE.read_text(encoding="utf-8"))
        PAGE.write_text(before + section + after, encoding="utf-8")
