"""The last stage: from what was found, or from the evidence, to a verdict."""

import contextlib
from dataclasses import replace
from typing import Any

from ..._base.errors import describe
from ..statements.claims import Verdict
from .asymptotics import findings
from .asymptotics.growth import Growth
from .confirming.second_look import MOSTLY
from .interfaces import Doubt, Method, Trial
from .results import Result
from .trials import statistics
from .trials.evidence import Evidence, Tally
from .trials.sample import Sample
from .trials.tester import UNEXPLAINED, Found, Tester
from .witnesses.witness import FailingTrial, Kind, Witness, claim_file

Ending = dict[str, Any]  # Fields of a result.

UNCLEAR = {
    "nan": "A side was NaN.",
    "too often": "It failed more often than chance explains, yet too seldom to be refuted: raise the effort.",
    "steady": (
        "Rounding does not explain this miss, yet it cannot be confirmed. Write the claim so that it loses "
        "fewer digits or, if a strict comparison ties, with integers or fractions."
    ),
    "within tolerance": (
        "The tolerance hides a miss, which is no rounding. If the claim approximates something, give the "
        "comparison a `tolerance`. If the miss counts, give it `scale=bound` or `tolerance=0`."
    ),
}
NOTHING_COMPARED = (
    "No instance gave anything to compare: its loops or arrays were empty, or its probability was not "
    "above 0. Let the strategies build the case that the statement is about."
)
UNSEEN = {
    seen: f"This statement was {seen}, so the slip may not be its authors': compare it with the paper."
    for seen in ("recalled", "read at second hand")
}


def broken(method: Method, evidence: Evidence, found: Found) -> Ending:
    sample = found.sample
    if found.fault == "violation":
        with contextlib.suppress(Exception):  # A predicate that fails on it must not cost the counterexample.
            evidence.rank(sample)
        witness = _witness(method, sample, "counterexample")
        note = UNSEEN.get(sample.claim.seen, "")
        return {"verdict": Verdict.REFUTED, "witness": witness, "tightness": sample.tightness, "note": note}
    if found.error is not None:
        witness = _witness(method, sample, "error", describe(found.error))
        return {"verdict": Verdict.INCONCLUSIVE, "witness": witness, "error": witness.summary}
    witness = _witness(method, sample, "error", found.summary)
    if found.fault == "within tolerance" and sample.random and not sample.statistical:
        witness = replace(witness, seed=found.seed, trials=1)
    return {"verdict": Verdict.INCONCLUSIVE, "witness": witness, "note": UNCLEAR[found.fault]}


def of_one_instance(tester: Tester, sample: Sample, witness: Witness) -> Result:
    """For a replay."""
    claim, found = tester.claim, tester.pending
    if found and found.error:
        failed = replace(witness, summary=describe(found.error), confirmed=None, trial=None)
        return Result(claim=claim, verdict=Verdict.INCONCLUSIVE, witness=failed, error=failed.summary)
    summary, note = (found.summary or str(sample), UNCLEAR[found.fault]) if found else (str(sample), "")
    if sample.aside:
        summary, note = (
            tester.aside[sample.instance][1],
            note or "Floating point cannot decide this instance.",
        )
    elif sample.hides:
        note = note or "One instance cannot show whether a ratio grows: `verify` climbs the ladders."
    elif sample.p_value < UNEXPLAINED and not sample.confirmed:
        note = note or UNCLEAR["too often"]
    if sample.confirmed:
        verdict = Verdict.REFUTED
    elif note or not sample.outcomes:
        verdict = Verdict.INCONCLUSIVE
    else:
        verdict = Verdict.SURVIVED if sample.informative else Verdict.VACUOUS
    return Result(
        claim=claim,
        verdict=verdict,
        instances=int(bool(sample.outcomes)),
        informative_stored=int(sample.informative),
        set_aside=len(tester.aside),
        tightness=sample.tightness,
        witness=replace(
            witness,
            summary=summary,
            confirmed=sample.confirmed or None,
            trial=_failing_trial(sample),
            certified=witness.certified and bool(sample.confirmed),
        ),
        trials=sample.draws * sample.random,
        note=note,
    )


def unbroken(method: Method, tester: Tester, evidence: Evidence, worst: Sample | None) -> Ending:
    """`worst` is the random instance that looked worst."""
    claim, aside = tester.claim, len(tester.aside)
    unsettled = [looks for doubt, looks in tester.aside.values() if doubt in (Doubt.OPEN, Doubt.LOST)]
    if 2 * len(unsettled) > aside or aside > MOSTLY * evidence.whole.instances:
        looks = unsettled[0] if unsettled else next(iter(tester.aside.values()))[1]
        note = (
            f"Floating point could not decide {_instances(aside)}, and too much rests on that. "
            f"One gave “{looks}”. Narrow the strategies, or write the claim so that it loses fewer digits."
        )
        return {"verdict": Verdict.INCONCLUSIVE, "note": note}
    if not evidence.whole.instances:
        if (proof := method.prove()).verdict:
            return {"verdict": proof.verdict, "note": proof.note}
        note = "No instance met the hypotheses: build them into the strategies instead of filtering."
        return {"verdict": Verdict.INCONCLUSIVE, "note": note}
    if not evidence.whole.informative:
        note = "On no instance was the bound better than the value that holds for free."
        note = note if evidence.compared else NOTHING_COMPARED
        return {"verdict": Verdict.VACUOUS, "note": f"{note} {claim.note}".strip()}
    notes = [_unmet(name, tally) for name, tally in evidence.regimes.items() if not tally.informative]
    ending: dict[str, Any] = {"verdict": Verdict.VACUOUS if notes else Verdict.SURVIVED}
    if shown := evidence.whole.tightest or evidence.closest:
        ending |= {"witness": _witness(method, shown, "tightest"), "tightness": shown.tightness}
    if evidence.still_rising:
        notes.append("Its tightness was near 1 and still rising when the budget ended: try deep effort.")
    if suspect := next((c for c in (worst, evidence.whole.tightest) if c and _looks_broken(c)), None):
        notes.append(f"One instance looks broken, but more effort is needed to tell: {suspect}.")
    if worst and worst.outcomes and not worst.of_a_mean:
        ending["failure_limit"] = statistics.upper_limit(worst.failures, worst.draws)
        ending["failure_allowed"] = worst.allowed
        ending["too_few_trials"] = worst.draws < worst.enough
        if worst.draws < worst.enough:
            notes.append(
                f"{worst.draws:,} trial{'s' * (worst.draws != 1)} cannot confirm p = {worst.allowed:.2g}, "
                f"which takes at least {worst.enough:,} on one instance."
            )
        if worst.statistical and worst.dropped:
            notes.append(
                f"`assume` dropped {worst.dropped:,} of the {worst.trials:,} trials of the worst instance, "
                "so the rate is that among the others."
            )
    if aside:
        notes.append(f"Floating point could not decide {_instances(aside)}.")
    if ending["verdict"] == Verdict.SURVIVED:
        proof = method.prove()
        ending["verdict"] = proof.verdict or (Verdict.PROVED if proof.lines else Verdict.SURVIVED)
        ending["proof"], notes = proof.lines, [*notes, *filter(None, [proof.note])]
    return ending | {"note": " ".join([*notes, claim.note]).strip()}


def up_to_a_constant(method: Method, tester: Tester, evidence: Evidence, growth: Growth) -> Ending:
    ending = unbroken(method, tester, evidence, None)
    if ending["verdict"] == Verdict.INCONCLUSIVE or not evidence.whole.instances:
        return ending
    ending |= findings.figures(growth) | {
        "witness": growth.worst and _witness(method, growth.worst, "tightest")
    }
    verdict, notes = findings.verdict_on(growth)
    if verdict == Verdict.DOUBTED:
        notes += [UNSEEN.get(tester.claim.seen, "")]
    elif verdict is None:
        notes += [ending["note"]]
    notes += findings.the_constant(growth, tester.claim)
    return ending | {"verdict": verdict or ending["verdict"], "note": "\n".join(filter(None, notes))}


def _looks_broken(sample: Sample) -> bool:
    """The mean of a sample never equals its expectation, so that takes some evidence."""
    equation = sample.looks_broken and sample.of_a_mean and sample.shown.symbol == "="
    return sample.p_value < 0.05 if equation else sample.looks_broken


def _instances(count: int) -> str:
    return f"{count:,} instance{'s' * (count != 1)}"


def _unmet(regime: str, tally: Tally) -> str:
    if not tally.instances:
        return f"No instance was in the regime “{regime}”: let the strategies build some."
    return (
        f"In the regime “{regime}”, on no instance was the bound better than the value that holds for free."
    )


def _failing_trial(sample: Sample) -> FailingTrial | None:
    if not (sample.random and sample.confirmed):
        return None
    outcome = sample.worst_trial
    mean = "the mean of its batch is " * bool(outcome.batch)
    return FailingTrial(
        sample.seed_of(outcome), f"{mean}{outcome.shown}" if sample.of_a_mean else str(outcome)
    )


def _witness(method: Method, sample: Sample, kind: Kind, summary: str = "") -> Witness:
    seed = sample.seed_of(sample.worst_trial if sample.outcomes and not summary else None)
    witness = Witness(
        claim=sample.claim.id,
        file=claim_file(sample.claim),
        kind=kind,
        arguments=sample.instance.arguments,
        summary=summary or str(sample),
        seed=sample.seed if sample.random else 0,
        trials=sample.trials,
        choices=sample.instance.choices,
        confirmed=sample.confirmed or None,
        trial=_failing_trial(sample),
    )
    return method.annotate(witness, Trial(sample.instance, seed, steps=sample.cost))
