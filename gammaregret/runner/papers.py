"""From a LaTeX paper and its claims to the verdict of each statement."""

import dis
import inspect
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .._base.errors import InputError
from ..latex import Manuscript, read_paper
from ..proofreading.contexts import Contexts, Site
from ..proofreading.hints import hints_of
from ..proofreading.proofread import findings
from ..records import Finding, Options, Report
from ..reports.coverage import Check, Coverage, cover, require_labels
from ..reports.progress import Display

if TYPE_CHECKING:
    from .verifying import Selection


def read_with_table(main: Path, table: Path | None) -> Manuscript:
    """The paper may `\\input` the table that this run is the first to write."""
    try:
        return read_paper(main)
    except InputError:
        if table is None or table.exists():
            raise
    table = table.resolve()
    table.parent.mkdir(parents=True, exist_ok=True)
    table.touch(exist_ok=False)
    try:
        return read_paper(main)
    finally:
        table.unlink()


def check_paper(
    paper: Manuscript,
    patterns: Sequence[str],
    options: Options,
    display: Display,
    hints: Path | None = None,
    suggests: bool = False,
) -> Coverage:
    """Slips in hints and labels are refused before any work. With `suggests`, open steps get guesses."""
    contexts, report = Contexts(paper, hints_of(paper, hints)), Report(options)
    checks: dict[str, Check] = {}
    stepped: dict[str, list[Site]] = {}
    if patterns:
        from .verifying import selection_of, verify  # A paper without claims need not wait for their checker.

        selection = selection_of(patterns)
        for check in _checks(selection):
            checks[check.key], stepped[check.key] = _tied(check, contexts)
        require_labels(paper, checks.values())
        filled = {name: claim for name, claim in selection.claims.items() if not is_skeleton(claim.function)}
        report = verify(replace(selection, claims=filled), options, display)
        checks |= {
            each.key: replace(checks[each.key], verdict=each.verdict) for each in report.records if each.key
        }
    found, start = dict[Site, Finding](), time.monotonic()

    def show(done: int, total: int) -> None:
        display.running("steps", "steps", done / total, time.monotonic() - start, f"{total:,}")

    try:
        for site, finding in () if report.interruption else findings(contexts.sites, options, suggests, show):
            found[site] = finding
    except KeyboardInterrupt:
        report = replace(
            report, interruption=f"interrupted after {len(found)} of {len(contexts.sites)} steps"
        )
    display.ended("steps")
    all_checks = [*checks.values(), *_of_steps(contexts.sites, found)]
    for key, sites in stepped.items():
        found |= {site: _with_a_claim(found.get(site), checks[key]) for site in sites if checks[key].verdict}
    steps = [(site, found[site]) for site in contexts.sites if site in found]
    return Coverage(cover(paper, all_checks), report, paper.notes, steps, paper)


def _checks(selection: "Selection") -> Iterator[Check]:
    graph, claims = selection.graph, {selection.keys[name]: claim for name, claim in selection.claims.items()}
    for key in [*claims, *(key for key, lemma in graph.items() if lemma.known and key not in claims)]:
        lemma, uses = graph[key], tuple(used for used in graph[key].uses if graph[used].known)
        if claim := claims.get(key):
            # If Ctrl-C cuts it off, it stays undecided, and its statement does not pass on other claims.
            skeleton = is_skeleton(claim.function)
            verdict = None if skeleton else "inconclusive"
            yield Check(key, lemma.id, claim.labels, uses, verdict, skeleton, partial=claim.partial)
        else:
            yield Check(key, lemma.id, (), uses, "refuted" if lemma.refuted else None, selected=False)


def _tied(check: Check, contexts: Contexts) -> tuple[Check, list[Site]]:
    """A label that names a line, or an equation outside the statements, becomes what stands there."""
    owned = {label for each in contexts.paper.statements for label in (*each.labels, *each.parts)}
    named = {
        label: found for label in check.labels if label not in owned and (found := contexts.named(label))
    }
    sites = [site for _, each in named.values() for site in each]
    return replace(
        check,
        labels=tuple(label for label in check.labels if label not in named),
        covers=tuple(number for number, _ in named.values() if number is not None),
        steps_of=_proved_by(sites) if sites else None,
    ), sites


def _proved_by(sites: Sequence[Site]) -> tuple[int, ...]:
    return tuple({site.statement for site in sites if site.statement is not None})


def _of_steps(sites: Sequence[Site], found: Mapping[Site, Finding]) -> Iterator[Check]:
    """A conclusion gives its statement a verdict. Any other step matters to it only if it is refuted."""
    unchecked = {site.statement for site in sites if site.concludes and not site.checked and not site.assumed}
    for site in (site for site in sites if site.checked):
        record = found[site].record if site in found else None
        name, verdict = (record.id, record.verdict) if record else (site.name, "inconclusive")
        if site.concludes:
            partial = f"only line {site.step.place.line}" * (site.statement in unchecked)
            yield Check(name, name, verdict=verdict, partial=partial, covers=_proved_by([site]))
        elif verdict == "refuted":
            yield Check(name, name, verdict=verdict, steps_of=_proved_by([site]))


def _with_a_claim(found: Finding | None, check: Check) -> Finding:
    """The verdict of a claim that is tied to the step stands, unless a certificate or a proof says more."""
    status = {"doubted": "suspect", "vacuous": "open", "inconclusive": "open"}.get(
        check.verdict or "", check.verdict
    )
    if found and (found.status == "refuted" or (found.status == "proved" and status != "refuted")):
        return found
    return replace(
        found or Finding(status="open"),
        status=status or "open",
        why=f"the claim {check.id} is {check.verdict}",
    )


def is_skeleton(function: Callable[..., object]) -> bool:
    """Whether all that it can do is to raise NotImplementedError."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or "NotImplementedError" not in code.co_names:
        return False
    return not any(step.opname.startswith(("RETURN", "YIELD")) for step in dis.get_instructions(code))
