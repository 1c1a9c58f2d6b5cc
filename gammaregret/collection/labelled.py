"""The claims that a command names, with their labels and what they use, before and after they are run."""

from collections.abc import Mapping
from dataclasses import replace

from ..records import Report
from ..theory.proof_graph import ProofGraph
from ..theory.statements import Claim
from .checks import Check, is_skeleton


def checks_of(claims: Mapping[str, Claim], graph: ProofGraph[str]) -> list[Check]:
    """The selected claims, and those that they only cite, which are refuted if that is expected."""
    checks = {
        key: Check(
            key,
            lemma.id,
            uses=tuple(used for used in lemma.uses if graph[used].known),
            verdict="refuted" if lemma.refuted else None,
            selected=False,
        )
        for key, lemma in graph.items()
        if lemma.known
    }
    selected = [
        replace(
            checks.pop(key),
            labels=claim.labels,
            verdict=None,
            skeleton=is_skeleton(claim.function),
            selected=True,
        )
        for key, claim in claims.items()
    ]
    return [*selected, *checks.values()]


def judged(checks: list[Check], report: Report) -> list[Check]:
    """A claim that Ctrl-C cut off is undecided, so that its statement does not pass on its other claims."""
    verdicts = {record.key: record.verdict for record in report.records}
    return [
        replace(check, verdict=verdicts.get(check.key, "inconclusive"))
        if check.selected and not check.skeleton
        else check
        for check in checks
    ]
