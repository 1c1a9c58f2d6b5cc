"""From the rows of a run to the page."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..._base.errors import describe
from ..._base.files import Json
from ..._base.text import printable
from ...collection.catalogue import papers_at
from ...collection.leaning import Proof, Step, proofs_of_rows, refuted_steps, root, steps
from ...collection.selection import Name
from ...theory.checking.witnesses.codec import decode
from ...theory.statements import Claim
from ..tables import Row
from . import graph
from .costs import Costs, cost_figure
from .curves import Curve, curve, ratio_url
from .formulas import Formula, formula
from .options import Options
from .pictures import plot_url
from .rendering import write_page

MOST_STEPS = 40  # Under one claim. Were all shown, a chain of n claims would take n²/2 rows.


@dataclass(frozen=True)
class Entry:
    """All that the page says of one claim."""

    anchor: str
    claim: Claim
    row: Row
    proof: Proof
    formula: Formula | None
    curve: Curve | None
    ratios: dict[str, str]  # A picture for each growing parameter.
    graphs: dict[str, graph.Graph]

    @cached_property
    def steps(self) -> list[Step]:
        """Of a long proof, only those that it names itself. Their own cards go on from there."""
        if self.is_short:
            return steps(self.proof, root(self.proof))
        return [Step(key, self.proof[key], 0, False) for key in self.proof[root(self.proof)]["uses"]]

    @property
    def is_short(self) -> bool:
        return len(self.proof) <= MOST_STEPS

    @cached_property
    def refuted_steps(self) -> list[Step]:
        return refuted_steps(self.proof, root(self.proof))


def write_report(
    path: Path, rows: Sequence[Row], options: Options, costs: Costs | None = None, notes: Sequence[str] = ()
) -> None:
    """`rows` are those of `verify`, run in the current folder. `notes` are about the user's MDP."""
    cost_url = costs and plot_url(cost_figure(costs))
    values = cards(rows, options)
    write_page(path, "page.jinja", **values, options=options, notes=notes, costs=costs, cost_url=cost_url)


def cards(rows: Sequence[Row], options: Options) -> dict[str, Any]:
    """What `claim.jinja` needs."""
    entries = list(_entries(rows, options.seed))
    by_key = {root(entry.proof): entry for entry in entries}
    return {"entries": entries, "by_key": by_key, "radius": graph.RADIUS, "line_height": graph.LINE}


def _entries(rows: Sequence[Row], seed: int) -> Iterator[Entry]:
    for number, (row, proof) in enumerate(zip(rows, proofs_of_rows(rows), strict=True), 1):
        name = Name(row["file"] and Path(row["file"]).resolve(), row["id"])
        claim = name.find()
        yield Entry(
            anchor=f"claim-{number}",
            claim=claim,
            row=row,
            proof=proof,
            formula=None if claim.bound is None else formula(claim.bound),
            curve=_curve(claim, name, seed) if claim.bound else None,
            ratios={name: ratio_url(name, points) for name, points in row["ratios"].items() if points},
            graphs=dict(_graphs(row["witness"]["arguments"] if row["witness"] else {})),
        )


def _curve(claim: Claim, name: Name, seed: int) -> Curve | None:
    """An agent or a bound that fails must not cost the report."""
    try:
        return curve(claim, papers_at(name.file), seed)
    except Exception as error:
        warnings.warn(printable(f"{claim.id} has no curve in the report: {describe(error)}"), stacklevel=1)
        return None


def _graphs(arguments: Json) -> Iterator[tuple[str, graph.Graph]]:
    for name, stored in arguments.items():
        match stored:
            case {"type": "KernelMDP", "mdp": mdp} | ({"type": "TabularMDP"} as mdp):
                if drawn := graph.graph(decode(mdp)):
                    yield name, drawn
