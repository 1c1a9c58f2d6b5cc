"""From the rows of a run to the page."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._base.errors import describe
from ..._base.text import printable
from ...collection.catalogue import papers_of
from ...collection.loading import load
from ...collection.selection import Name
from ...records import Record, Report
from ...theory.proof_graph import Lemma, Step
from ...theory.statements import Claim
from ..plots import plot_url
from . import graph
from .costs import Costs, cost_figure
from .curves import Curve, curve, ratio_url
from .formulas import Formula, formula
from .rendering import write_page

MOST_STEPS = 40  # Under one claim. Were all shown, a chain of n claims would take n²/2 rows.


@dataclass(frozen=True)
class Entry:
    """All that the page says of one claim."""

    anchor: str
    claim: Claim
    command: str  # That checks it again.
    row: Record
    proof: dict[str, Lemma[str]]  # All that is below it.
    steps: list[Step[str]]  # Of a long proof, only those that it names itself. Their cards go on from there.
    formula: Formula | None
    curve: Curve | None
    ratios: dict[str, str]  # A picture for each growing parameter.
    graphs: dict[str, graph.Graph]

    @property
    def is_short(self) -> bool:
        return len(self.proof) < MOST_STEPS

    @property
    def refuted_steps(self) -> dict[str, Lemma[str]]:
        return {key: lemma for key, lemma in self.proof.items() if lemma.refuted}


def write_report(
    path: Path,
    report: Report,
    costs: Costs | None = None,
    notes: Sequence[str] = (),
    claims: Sequence[Claim] = (),
) -> None:
    """The claims were checked in the current folder, but `claims` are in no file. `notes` are on the MDP."""
    cost_url = costs and plot_url(cost_figure(costs))
    write_page(
        path,
        "page.jinja",
        **cards(report, claims),
        options=report.options,
        notes=notes,
        costs=costs,
        cost_url=cost_url,
    )


def cards(report: Report, claims: Sequence[Claim] = ()) -> dict[str, Any]:
    """What `claim.jinja` needs."""
    entries = list(_entries(report, {claim.id: claim for claim in claims}))
    by_key = {entry.row.key: entry for entry in entries}
    return {"entries": entries, "by_key": by_key, "radius": graph.RADIUS, "line_height": graph.LINE}


def _entries(report: Report, loose: Mapping[str, Claim]) -> Iterator[Entry]:
    for number, row in enumerate(report.records, 1):
        assert row.key is not None
        name, proof = (
            Name(Path(row.file).resolve() if row.file else None, row.id),
            report.graph.below(row.key),
        )
        claim = name.find() if row.file or row.id not in loose else loose[row.id]
        yield Entry(
            anchor=f"claim-{number}",
            claim=claim,
            command=report.options.command_of(claim.subject)
            if row.id in loose and claim.subject
            else report.options.command(row.file or row.id),
            row=row,
            proof=proof,
            steps=list(report.graph.steps(row.key, None if len(proof) < MOST_STEPS else 0)),
            formula=None if claim.bound is None else formula(claim.bound),
            curve=_curve(claim, name, report.options.seed) if claim.bound and not row.error else None,
            ratios={
                name: ratio_url(name, points, row.constant_added)
                for name, points in row.ratios.items()
                if points
            },
            graphs=dict(graph.graphs_in(row.witness["arguments"] if row.witness else {})),
        )


def _curve(claim: Claim, name: Name, seed: int) -> Curve | None:
    """An agent or a bound that fails must not cost the report."""
    try:
        return curve(claim, papers_of(load(name.file) if name.file else None), seed)
    except Exception as error:
        warnings.warn(printable(f"{claim.id} has no curve in the report: {describe(error)}"), stacklevel=1)
        return None
