"""The page of a paper: its statements, what rests on what, and the claims."""

from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup, escape

from ...proofreading.contexts import Site
from ...records import Finding
from .. import standings, steps
from ..coverage import Coverage, graph_of
from . import graph
from .layers import layout
from .mathml import passage, prose, typeset
from .rendering import write_page


class Row(NamedTuple):
    """All that the page says of one step."""

    anchor: str
    site: Site
    found: Finding
    math: Markup
    graphs: dict[str, graph.Graph]


def write_paper(path: Path, name: str, coverage: Coverage) -> None:
    """The claims were checked in the current folder."""
    nodes, report = coverage.nodes, coverage.report
    values: dict[str, object] = {
        "entries": [],
        "by_key": {},
        "radius": graph.RADIUS,
        "line_height": graph.LINE,
    }
    if report.records:
        from .page import cards  # It brings matplotlib, sympy and numba.

        values = cards(report)
    write_page(
        path,
        "paper.jinja",
        **values,
        name=name,
        nodes=nodes,
        layout=layout(graph_of(nodes), [index for index, n in enumerate(nodes) if n.counts]),
        refuted=[index for index, node in enumerate(nodes) if node.verdict == "refuted"],
        resting=[index for index, node in enumerate(nodes) if node.rests_on],
        summary=standings.summary(nodes),
        untied=standings.untied(nodes),
        standing=standings.standing,
        proofs=standings.proofs,
        most_named=standings.MOST_NAMED,
        options=report.options,
        texts=_texts(coverage),
        steps=_steps(coverage),
        of_proofs=steps.of_proofs(coverage),
        all_steps=steps.counted(found for _, found in coverage.steps),
        prose=prose,
        notes=[*report.warnings, *coverage.notes],
    )


def _texts(coverage: Coverage) -> list[Markup]:
    if not (coverage.paper and (transcript := coverage.paper.transcript)):
        return [escape(node.statement.text) for node in coverage.nodes if node.statement]
    return [passage(transcript.between(*each.extents[0][:2])) for each in coverage.paper.statements]


def _steps(coverage: Coverage) -> dict[int | None, list[Row]]:
    """By the number of their statement. A statement's own formulas are shown only if they have a mark."""
    found: dict[int | None, list[Row]] = {}
    for number, (site, finding) in enumerate(coverage.steps):
        if site.in_proof or finding.record or finding.status not in ("open", "unread"):
            witness = finding.record and finding.status == "refuted" and finding.record.witness
            graphs = dict(graph.graphs_in(witness["arguments"])) if witness else {}
            row = Row(f"step-{number}", site, finding, typeset(site.step.latex, display=True), graphs)
            found.setdefault(site.statement, []).append(row)
    return found
