"""From a claim to its verdict."""

import contextlib
import os
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from ...mdps._inputs import whole
from . import statistics
from .claims import Claim, Verdict
from .evidence import Tally
from .hunt import Hunt
from .results import Result
from .shrinking import shrink, shrink_nan
from .tester import Found
from .trials import Case, Sample
from .witness import FOLDER, Kind, Witness, claim_file, load_witness, witness_path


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
    hunt = Hunt(claim, whole("seed", seed, least=0), claim.budget.at(effort))
    folder = None if witnesses is None else Path(witnesses)
    with threadpool_limits(1):  # The number of BLAS threads changes the rounding.
        try:
            hunt.run(_saved(folder, claim) if stored else None, claim.examples if stored else [])
            ending = _unbroken(hunt)
        except Found as found:
            ending = _broken(hunt, shrink(hunt, found))
        except Exception as error:  # In a strategy or a proof, so there is no instance to show.
            ending = {"verdict": Verdict.INCONCLUSIVE, "error": _describe(error)}
    return _save(Result(claim=claim, trials=hunt.tester.trials, **hunt.evidence.figures(), **ending), folder)


def replay(claim: Claim, witness: Witness) -> Result:
    """The verdict on the witness's instance alone, with the witness's seeds."""
    sample = Sample(claim, witness.arguments, witness.seed)
    try:
        with threadpool_limits(1):
            sample.extend(witness.trials)
    except Exception as error:
        failed = replace(witness, summary=_describe(error))
        return Result(claim=claim, verdict=Verdict.INCONCLUSIVE, witness=failed, error=failed.summary)
    if sample.p_value < statistics.FALSE_REFUTATION:
        verdict = Verdict.REFUTED
    elif sample.nan is not None or not sample.outcomes:
        verdict = Verdict.INCONCLUSIVE
    else:
        verdict = Verdict.SURVIVED if sample.informative else Verdict.VACUOUS
    return Result(
        claim=claim,
        verdict=verdict,
        instances=int(bool(sample.outcomes)),
        informative_stored=int(sample.informative),
        tightness=sample.tightness,
        witness=replace(witness, summary=str(sample)),
        trials=sample.trials * sample.random,
    )


def _broken(hunt: Hunt, found: Found) -> dict[str, Any]:
    if found.error is None:
        with contextlib.suppress(Exception):  # A predicate that fails on it must not cost the counterexample.
            hunt.evidence.rank(found.case)
        witness = _witness(found.case, "counterexample")
        return {"verdict": Verdict.REFUTED, "witness": witness, "tightness": found.case.sample.tightness}
    witness = _witness(found.case, "error", _describe(found.error))
    return {"verdict": Verdict.INCONCLUSIVE, "witness": witness, "error": witness.summary}


def _unbroken(hunt: Hunt) -> dict[str, Any]:
    claim, evidence = hunt.claim, hunt.evidence
    if hunt.tester.nan is not None:
        witness = _witness(shrink_nan(hunt, hunt.tester.nan), "error")
        return {"verdict": Verdict.INCONCLUSIVE, "witness": witness, "note": "A side was NaN."}
    if not evidence.whole.instances:
        note = "No instance met the hypotheses: build them into the strategies instead of filtering."
        return {"verdict": Verdict.INCONCLUSIVE, "note": note}
    if not evidence.whole.informative:
        note = "On no instance was the bound better than the value that holds for free."
        return {"verdict": Verdict.VACUOUS, "note": f"{note} {claim.note}".strip()}
    notes = [_unmet(name, tally) for name, tally in evidence.regimes.items() if not tally.informative]
    ending: dict[str, Any] = {"verdict": Verdict.VACUOUS if notes else Verdict.SURVIVED}
    if shown := evidence.whole.tightest or evidence.closest:
        ending |= {"witness": _witness(shown, "tightest"), "tightness": shown.sample.tightness}
    if suspect := next(
        (c for c in (hunt.worst, evidence.whole.tightest) if c and c.sample.looks_broken), None
    ):
        notes.append(f"One instance looks broken, but more effort is needed to tell: {suspect.sample}.")
    if hunt.worst and hunt.worst.sample.outcomes and not (worst := hunt.worst.sample).of_a_mean:
        ending["failure_limit"] = statistics.upper_limit(worst.failures, worst.trials)
        ending["failure_allowed"] = worst.allowed
        if worst.trials < worst.enough:
            notes.append(
                f"{worst.trials:,} trials cannot confirm p = {worst.allowed:.2g}, "
                f"which takes at least {worst.enough:,} on one instance."
            )
    if claim.proof is not None and ending["verdict"] == Verdict.SURVIVED:
        obligations = list(claim.proof())
        if obligations and not (unproved := [o for o in obligations if not o.holds()]):
            ending["verdict"] = Verdict.PROVED
        else:
            notes.append(f"sympy did not establish {unproved[0] if obligations else 'anything'}.")
    return ending | {"note": " ".join([*notes, claim.note]).strip()}


def _unmet(regime: str, tally: Tally) -> str:
    if not tally.instances:
        return f"No instance was in the regime “{regime}”: let the strategies build some."
    return (
        f"In the regime “{regime}”, on no instance was the bound better than the value that holds for free."
    )


def _witness(case: Case, kind: Kind, summary: str = "") -> Witness:
    sample = case.sample
    return Witness(
        claim=sample.claim.id,
        file=claim_file(sample.claim),
        kind=kind,
        arguments=sample.arguments,
        summary=summary or str(sample),
        seed=sample.seed if sample.random else 0,
        trials=sample.trials,
        choices=case.instance.choices,
    )


def _describe(error: Exception) -> str:
    """The exception, and the last line of the user's own code that it passed through."""
    lines = [
        f"{Path(frame.f_code.co_filename).name}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if "site-packages" not in frame.f_code.co_filename
        and not frame.f_globals.get("__name__", "").startswith("gammaregret.")
    ]
    notes = "; ".join([*getattr(error, "__notes__", []), *lines[-1:]])
    return f"{type(error).__name__}: {error}" + (f" ({notes})" if notes else "")


def _saved(folder: Path | None, claim: Claim) -> Witness | None:
    """Its choices go through today's strategies, so it cannot refute a claim that has since excluded it."""
    with contextlib.suppress(OSError, ValueError):
        return load_witness(witness_path(folder, claim, "counterexample")) if folder else None
    return None


def _save(result: Result, folder: Path | None) -> Result:
    if result.witness is None:
        return result
    try:
        result.witness.to_json()
        if folder is None:
            return result
        path = witness_path(folder, result.claim, result.witness.kind)
        result.witness.save(path)
    except (TypeError, OSError) as error:
        return replace(result, note=f"{result.note} The witness was not saved: {error}.".strip())
    return replace(result, witness=replace(result.witness, path=path))
