"""A claim's way through the checker: stored instances → search → second look → shrinking → verdict."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from ..._base.checks import whole
from ..._base.errors import InputError, describe
from ..._base.threads import one_thread
from ..statements.claims import Budget, Claim, Verdict
from . import verdicts
from .asymptotics.growth import Growth
from .confirming.second_look import look_again, second_look
from .heartbeat import Heartbeat, Listener
from .instances.instance import Instance
from .instances.values import leaves, mapped
from .interfaces import Instances, Method, Restart, Trial
from .results import Result
from .search.examiner import Account, Examiner
from .search.stored import try_stored
from .trials import statistics
from .trials.evidence import Evidence
from .trials.tester import Found, Tester
from .witnesses.codec import Drawn, encode
from .witnesses.shrinking import shrink
from .witnesses.witness import FOLDER, Witness, saved_counterexample, witness_path

Kind = Callable[[Claim, Heartbeat], Method]


def method_of(claim: Claim, heartbeat: Heartbeat) -> Method:
    """Each kind is imported when it is met, as neither needs the libraries of the other."""
    if claim.formula is None:
        from .function_claims import method_of
    else:
        from .formulas.method import method_of
    return method_of(claim, heartbeat)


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
        raise TypeError(
            f"check needs a formula(…), or a function decorated with @claim(…), not {type(claim).__name__}"
        )
    return run(claim, seed, effort, stored, None if witnesses is None else Path(witnesses))


def run(
    claim: Claim,
    seed: int,
    effort: str,
    stored: bool = True,
    folder: Path | None = FOLDER,
    listener: Listener = None,
    kind: Kind = method_of,
) -> Result:
    """`listener` hears the share of the budget that is used, before each draw and each call."""
    start, budget = f"{whole('seed', seed, least=0)} {claim.id}", claim.budget.at(effort)
    method, first = kind(claim, heartbeat := Heartbeat(listener)), None
    while True:
        tester, evidence = _tester(claim, method, budget, Random(start)), Evidence(claim)
        try:
            with _quietly():
                ending = _stages(method, Examiner(tester, evidence, heartbeat), first, stored, folder)
        except Restart as better:
            method, first = replace(method, evaluate=better.evaluate), better.trial
            budget = replace(budget, instances=max(int(better.share * budget.instances), 1))
            continue
        except (Exception, SystemExit) as error:  # In a strategy or a proof, so there is no instance to show.
            ending = {"verdict": Verdict.INCONCLUSIVE, "error": describe(error)}
        counts = {"trials": tester.trials, "set_aside": len(tester.aside), **evidence.figures()}
        return _save(Result(claim=claim, **counts, **ending), folder)


def _tester(claim: Claim, method: Method, budget: Budget, random: Random) -> Tester:
    return Tester(claim, method.evaluate, method.judge(method.evaluate), budget, random)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """numpy need not warn of what the judge will weigh."""
    quiet: dict[str, Any] = {flag: "ignore" for flag, action in np.geterr().items() if action == "warn"}
    with one_thread(), np.errstate(**quiet):
        yield


def _stages(
    method: Method, examiner: Examiner, first: Trial | None, stored: bool, folder: Path | None
) -> verdicts.Ending:
    tester, evidence = examiner.tester, examiner.evidence
    evidence.read_regimes()
    try:
        if stored:
            try_stored(
                examiner, method.instances, saved_counterexample(folder, tester.claim) if folder else None
            )
        if first:
            examiner.examine(Account(), first.instance, first.seed)
        searched = method.search(examiner)
        if examiner.error and tester.is_news("error"):
            raise examiner.error
        if not tester.pending:
            second_look(tester, evidence, None if isinstance(searched, Growth) else searched)
        if (found := tester.pending) is None:
            if isinstance(searched, Growth):
                return verdicts.up_to_a_constant(method, tester, evidence, searched)
            return verdicts.unbroken(method, tester, evidence, searched)
    except Found as suspect:  # An error that the claim raised earlier says more than that it keeps state.
        held = tester.pending
        found = held if held and held.error and suspect.fault == "unseeded" else suspect
    return verdicts.broken(method, evidence, shrink(tester, method.instances, found))


def replay(claim: Claim, witness: Witness, listener: Listener = None, kind: Kind = method_of) -> Result:
    """The verdict on the witness's instance alone, with the witness's seeds."""
    method = kind(claim, Heartbeat(listener))
    instance = _instance(claim, method.instances, witness)
    while True:
        tester = _tester(claim, method, claim.budget, Random(0))
        try:
            with _quietly():
                sample = tester.sample(instance, witness.seed, witness.trials)
                if sample.statistical and sample.p_value < statistics.FALSE_REFUTATION:
                    tester.weigh(sample)
                if not sample.confirmed:
                    look_again(tester, sample)
            return verdicts.of_one_instance(tester, sample, witness)
        except Restart as better:
            method = replace(method, evaluate=better.evaluate)
        except Found as found:
            tester.pending = found
            return verdicts.of_one_instance(tester, found.sample, witness)


def _instance(claim: Claim, instances: Instances, witness: Witness) -> Instance:
    """The restored one, if it still has those arguments: JSON does not keep the type of every number."""

    def plain(value: object) -> object:
        value = mapped(lambda leaf: leaf.item() if isinstance(leaf, np.number) else leaf, value)
        return encode(value, drawn=True)

    instance = None
    with contextlib.suppress(Exception):
        instance = instances.restore(witness.arguments, witness.choices)
        if instance and plain(instance.arguments) == plain(witness.arguments):
            return instance
    if claim.formula and instance is None:
        raise InputError(
            f"the formula of {claim.id} cannot be evaluated at this witness's "
            f"{', '.join(witness.arguments)}: check the claim again for a new witness"
        )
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
