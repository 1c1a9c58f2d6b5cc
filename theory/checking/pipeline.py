"""A claim's way through the checker: stored → search → shrink → confirm → verdict."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from ..._base.checks import whole
from ..._base.errors import InputError, describe
from ..._base.threads import one_thread
from ..statements.claims import Claim, Verdict
from . import verdicts
from .asymptotics.ladder import Ladder, hides_a_constant
from .instances.choices import Instance
from .instances.values import leaves, mapped
from .results import Result
from .search.examiner import Examiner
from .search.schedule import Schedule
from .search.stored import try_stored
from .trials import statistics
from .trials.calls import source_of
from .trials.evidence import Evidence
from .trials.tester import Found, Tester
from .witnesses.codec import Drawn, encode
from .witnesses.retrying import confirm
from .witnesses.shrinking import shrink
from .witnesses.witness import FOLDER, Witness, saved_counterexample, witness_path


def check(
    claim: Claim,
    seed: int = 0,
    effort: str = "standard",
    *,
    stored: bool = True,
    witnesses: str | os.PathLike[str] | None = FOLDER,
) -> Result:
    """Try to refute `claim`, and save the witness in the folder `witnesses`, unless that is None.

    The counterexample that an earlier run saved there is tried first, then the claim's examples, then
    search. With `stored=False` there is only search.
    """
    if not isinstance(claim, Claim):
        raise TypeError(f"check needs a function decorated with @claim(…), not {type(claim).__name__}")
    random = Random(f"{whole('seed', seed, least=0)} {claim.id}")
    tester, evidence = Tester(claim, claim.budget.at(effort), random), Evidence(claim)
    folder = None if witnesses is None else Path(witnesses)
    with _arithmetic():
        try:
            ending = _stages(Examiner(tester, evidence), stored, folder)
        except (Exception, SystemExit) as error:  # In a strategy or a proof, so there is no instance to show.
            ending = {"verdict": Verdict.INCONCLUSIVE, "error": describe(error)}
    counts = {"trials": tester.trials, "set_aside": len(tester.aside), **evidence.figures()}
    return _save(Result(claim=claim, **counts, **ending), folder)


@contextlib.contextmanager
def _arithmetic() -> Iterator[None]:
    """numpy need not warn of what the judge will weigh."""
    quiet: dict[str, Any] = {flag: "ignore" for flag, action in np.geterr().items() if action == "warn"}
    with one_thread(), np.errstate(**quiet):
        yield


def _stages(examiner: Examiner, stored: bool, folder: Path | None) -> verdicts.Ending:
    tester, evidence = examiner.tester, examiner.evidence
    try:
        if stored:
            try_stored(examiner, saved_counterexample(folder, tester.claim) if folder else None)
        if hides_a_constant(examiner):
            growth = Ladder(examiner).run()
            if (found := tester.unclear) is None:
                return verdicts.up_to_a_constant(tester, evidence, growth)
        else:
            worst = Schedule(examiner).run()
            if (found := tester.unclear) is None:
                return verdicts.unbroken(tester, evidence, worst)
    except Found as suspect:
        found = suspect
    simpler = [] if found.fault == "unseeded" else shrink(examiner, found)
    return verdicts.broken(evidence, confirm(tester, found, simpler))


def replay(claim: Claim, witness: Witness) -> Result:
    """The verdict on the witness's instance alone, with the witness's seeds."""
    tester = Tester(claim, claim.budget, Random(0))
    try:
        with _arithmetic():
            sample = tester.sample(_instance(claim, witness), witness.seed, witness.trials)
            if sample.statistical and sample.p_value < statistics.FALSE_REFUTATION:
                tester.weigh(sample)
    except Found as found:
        failed = replace(witness, summary=describe(found.error or found), confirmed=None)
        return Result(claim=claim, verdict=Verdict.INCONCLUSIVE, witness=failed, error=failed.summary)
    summary, note = str(sample), verdicts.UNCLEAR[tester.unclear.fault] if tester.unclear else ""
    if sample.aside:
        summary, note = tester.aside[sample.instance][1], "Floating point cannot decide this instance."
    if sample.hides and not note:
        note = "One instance cannot show whether a ratio grows: `verify` climbs the ladders."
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
        witness=replace(witness, summary=summary, confirmed=sample.confirmed or None),
        trials=sample.draws * sample.random,
        note=note,
    )


def _instance(claim: Claim, witness: Witness) -> Instance:
    """What its choices build, if that is still its arguments: JSON does not keep the type of every number."""

    def plain(value: object) -> object:
        value = mapped(lambda leaf: leaf.item() if isinstance(leaf, np.number) else leaf, value)
        return encode(value, drawn=True)

    if witness.choices is not None:
        with contextlib.suppress(Exception):
            instance = source_of(claim).rebuild(witness.choices)
            if instance and plain(instance.arguments) == plain(witness.arguments):
                return instance
    if any(isinstance(leaf, Drawn) for leaf in leaves(witness.arguments)):
        raise InputError(f"the strategies of {claim.id} no longer build the instance in this witness")
    return Instance(witness.arguments)


def _save(result: Result, folder: Path | None) -> Result:
    if result.witness is None:
        return result
    result = replace(result, witness=replace(result.witness, subject=result.claim.subject))
    assert result.witness is not None
    try:
        result.witness.to_json()
        if folder is None:
            return result
        path = witness_path(folder, result.claim, result.witness.kind)
        result.witness.save(path)
    except (TypeError, ValueError, OSError) as error:
        return replace(result, note=f"{result.note} The witness was not saved: {error}.".strip())
    return replace(result, witness=replace(result.witness, path=path))
