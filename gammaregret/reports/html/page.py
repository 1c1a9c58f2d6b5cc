"""From the rows of a run to the page."""

import re
import shlex
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import jinja2

from ..._base.files import Json, write_text
from ...collection.catalogue import papers_at
from ...collection.leaning import Proof, Step, proofs_of_rows, refuted_steps, root, steps
from ...collection.selection import Name
from ...theory.checking.codec import decode
from ...theory.checking.verdicts import describe
from ...theory.statements import Claim
from .. import tables
from ..tables import Row
from . import graph
from .costs import Costs, cost_figure
from .curves import Curve, curve, ratio_url
from .formulas import Formula, formula
from .options import Options
from .pictures import plot_url
from .statements import paragraphs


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

    @property
    def steps(self) -> list[Step]:
        return steps(self.proof, root(self.proof))

    @property
    def refuted_steps(self) -> list[Step]:
        return refuted_steps(self.proof, root(self.proof))


def write_report(
    path: Path, rows: Sequence[Row], options: Options, costs: Costs | None = None, notes: Sequence[str] = ()
) -> None:
    """`rows` are those of `verify`, run in the current folder. `notes` are about the user's MDP."""
    entries = list(_entries(rows, options.seed))
    page = _template().render(
        entries=entries,
        by_key={root(entry.proof): entry for entry in entries},
        options=options,
        notes=notes,
        costs=costs,
        cost_url=costs and plot_url(cost_figure(costs)),
        version=version("gammaregret"),
        radius=graph.RADIUS,
        line_height=graph.LINE,
    )
    write_text(path, page.encode(errors="backslashreplace").decode())  # A user's text may not be UTF-8.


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
        warnings.warn(f"{claim.id} has no curve in the report: {describe(error)}", stacklevel=1)
        return None


def _graphs(arguments: Json) -> Iterator[tuple[str, graph.Graph]]:
    for name, stored in arguments.items():
        match stored:
            case {"type": "KernelMDP", "mdp": mdp} | ({"type": "TabularMDP"} as mdp):
                if drawn := graph.graph(decode(mdp)):
                    yield name, drawn


def _without_folders(text: str) -> str:
    """An error may name a file, and the reader has no use for the folders of the writer's machine."""

    def shorten(match: re.Match[str]) -> str:
        path = Path(match[0])
        return f"…/{path.name}" if Path(*path.parts[:2]).is_dir() else match[0]

    relative = text.replace(f"{Path.cwd()}/", "") if Path.cwd().name else text
    return re.sub(r"(?<![\w.)<])(?:/[\w.@+~-]{1,255}){2,}", shorten, relative)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        paragraphs=paragraphs,
        without_folders=_without_folders,
        informative=tables.informative,
        tightness=tables.tightness,
        regimes=tables.regimes,
        by_gamma=tables.by_gamma,
        failure_rate=tables.failure_rate,
        no_such_id=tables.no_such_id,
        quote=shlex.quote,
        thousands="{:,}".format,
        xy=lambda point: f"{point.real:.1f},{point.imag:.1f}",
    )
    return environment.get_template("page.jinja")
