"""The page of a paper: its statements, what rests on what, and the claims."""

from pathlib import Path

from .. import standings
from ..coverage import Coverage, graph_of
from .layers import layout
from .rendering import write_page


def write_paper(path: Path, name: str, coverage: Coverage) -> None:
    """The claims were checked in the current folder."""
    nodes, report = coverage.nodes, coverage.report
    values: dict[str, object] = {"entries": [], "by_key": {}}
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
        notes=[*report.warnings, *coverage.notes],
    )
