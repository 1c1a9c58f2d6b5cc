"""How much the checker catches: `make power` prints the rows of docs/power.md's table, and writes them there.

With some of the names in `SECTIONS` as arguments, it measures only those. `SEEDS=2` in the environment
allows a case only so many seeds.
"""

import os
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
from gammaregret.theory.checking.witnesses import shrinking
from gammaregret.theory.ledger import LEDGER
from gammaregret.theory.statements import Comparison
from tests.faults import (
    constants,
    dependent_constants,
    formulas,
    kernel,
    ordinary,
    planning,
    rounding,
    tabular,
)
from tests.faults.lemmas import LEMMAS

PAGE = Path(__file__).parents[2] / "docs" / "power.md"

SEEDS, FEW = range(10), range(3)
MOST_NAMES = 12  # Of the misses in one row.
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


def fault_row(kind, job):
    learner = MODULES[kind].FAULTS[job[0]]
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


def row(title, outcomes):
    """`outcomes` maps the name of each case to whether each of its runs went right."""
    right, runs = sum(map(sum, outcomes.values())), sum(map(len, outcomes.values()))
    misses = [
        name + f" ({sum(each)} of {len(each)})" * (len(each) > 1)
        for name, each in outcomes.items()
        if not all(each)
    ]
    return (
        title,
        f"{right} of {runs}",
        ", ".join(misses) if len(misses) <= MOST_NAMES else f"{len(misses)} cases",
    )


def unshrunk(work, job):
    """Shrinking changes no verdict, and would take most of the time."""
    shrinking.SHRINKS = 0
    return work(job)


def measured(work, names, seeds):
    jobs = list(product(names, seeds := seeds[: int(os.environ.get("SEEDS", len(seeds)))]))
    found = run_all("power", partial(unshrunk, work), jobs, workers=None)
    return {name: found[k * len(seeds) : (k + 1) * len(seeds)] for k, name in enumerate(names)}


FAMILIES = {
    "wrong lemmas": {name: wrong for name, (_, wrong) in LEMMAS.items()},
    "true lemmas": {name: true for name, (true, _) in LEMMAS.items()},
    "true facts": rounding.TRUE,
    "false facts": rounding.FALSE,
    "wrong orders": {name: make(True) for name, make in constants.PAIRS.items()},
    "true orders": {name: make(False) for name, make in constants.PAIRS.items()},
    "true formulas": {each.id: each for each in formulas.twins() if each.expected == "survived"},
    "false formulas": {each.id: each for each in formulas.twins() if each.expected != "survived"},
    "wrong constants": {name: make(True) for name, make in dependent_constants.PAIRS.items()},
    "true constants": {name: make(False) for name, make in dependent_constants.PAIRS.items()},
    "ordinary": {each.id: each for each in ordinary.RIGHT},
}


def ends_rightly(family, verdict, job):
    claim, seed = FAMILIES[family][job[0]], job[1]
    if claim.formula:
        return check(claim, seed, witnesses=None).as_expected
    return check(claim, seed, witnesses=None).verdict in ([verdict] if verdict else ordinary.RIGHT[claim])


def verdicts(title, family, verdict, seeds=SEEDS):
    yield row(title, measured(partial(ends_rightly, family, verdict), FAMILIES[family], seeds))


def fails_plainly(family, job):
    return plain_hypothesis_refutes(FAMILIES[family][job[0]], job[1])


def plain():
    certain = [name for name, claim in FAMILIES["wrong lemmas"].items() if not claim.takes_rng]
    yield row(
        "Plain Hypothesis refutes a wrong lemma",
        measured(partial(fails_plainly, "wrong lemmas"), certain, FEW),
    )
    failed = measured(partial(fails_plainly, "true facts"), rounding.TRUE, FEW)
    yield row(
        "Plain Hypothesis passes a true fact",
        {name: [not each for each in runs] for name, runs in failed.items()},
    )


def faulty_agents(kind, algorithm):
    found = measured(partial(fault_row, kind), MODULES[kind].FAULTS, [0])
    for column, by in enumerate(["Its lemmas catch", "Comparison catches"]):
        yield row(f"{by} a faulty {algorithm}", {name: [caught[column]] for name, (caught,) in found.items()})


def theorem_refutes(id, job):
    with planning.broken(planning.THEOREMS[id], job[0]):
        return check(LEDGER[id], job[1], stored=False, witnesses=None).verdict == "refuted"


def theorems():
    for id in planning.THEOREMS:
        caught = measured(partial(theorem_refutes, id), planning.FAULTS, [0])
        yield row(f"`{id}` alone catches an agent that does not plan", caught)


SECTIONS = {
    "wrong-lemmas": partial(verdicts, "A wrong lemma is refuted", "wrong lemmas", "refuted"),
    "true-lemmas": partial(verdicts, "Its true twin survives", "true lemmas", "survived", FEW),
    "false": partial(
        verdicts, "A fact that is false only at an extreme is refuted", "false facts", "refuted"
    ),
    "true": partial(verdicts, "A true fact that invites rounding survives", "true facts", "survived", FEW),
    "wrong-orders": partial(verdicts, "A wrong O(·) is doubted", "wrong orders", "doubted"),
    "true-orders": partial(verdicts, "A true O(·) survives", "true orders", "survived", FEW),
    "wrong-constants": partial(
        verdicts,
        "A wrong statement with a dependent or added constant is doubted",
        "wrong constants",
        "doubted",
    ),
    "true-constants": partial(
        verdicts, "A true one with such a constant survives", "true constants", "survived"
    ),
    "ordinary": partial(
        verdicts, "A claim that invites a wrong verdict gets a right one", "ordinary", "", FEW
    ),
    "false-formulas": partial(
        verdicts, "A subtly false formula is refuted or doubted", "false formulas", "", FEW
    ),
    "true-formulas": partial(verdicts, "Its true twin survives or is proved", "true formulas", "", FEW),
    "theorems": theorems,
    "tabular": partial(faulty_agents, "tabular", "Algorithm 2"),
    "kernel": partial(faulty_agents, "kernel", "Algorithm 3"),
    "plain": plain,
}

if __name__ == "__main__":
    from tests.faults import power  # Workers find the functions by this name.

    for cells in (cells for name in sys.argv[1:] or SECTIONS for cells in power.SECTIONS[name]()):
        print(line := f"| {' | '.join(cells)} |", flush=True)
        lines = PAGE.read_text(encoding="utf-8").splitlines()
        page = [line if old.startswith(f"| {cells[0]} |") else old for old in lines]
        PAGE.write_text("\n".join(page + [line] * (line not in page)) + "\n", encoding="utf-8")
