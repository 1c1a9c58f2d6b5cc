"""The verdicts as a table for a paper's appendix, and the witnesses.

Each row is a `tabular` of its own. So the table breaks across pages and columns without `longtable`, which a
paper would have to load, and which fails in two columns.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .._base.files import write_text
from .._base.text import without_folders
from ..records import Record, Report
from .coverage import Node
from .standings import MOST_NAMED, standing, summary, untied
from .tables import some
from .tex_text import SETUP, escape, title

FIRST = "% Written by gammaregret paper --tex, which writes it again: changes made here are lost."
LAST = "% The end of what gammaregret wrote."
HEAD = r"""% It needs no package. Bring it in with \input, and run LaTeX twice for the references.
% It is a macro, so that gammaregret does not take its references for those of a proof above it.
\par\begingroup\def\gammaregrettable{%
\small\setlength{\parindent}{0pt}\setlength{\parskip}{0pt}\raggedright"""
FOOT = r"}\csname gammaregrettable\endcsname\endgroup"
WIDTHS = (0.31, 0.25, 0.17, 0.21)  # Of the line. The rest is between the columns.
MOST_LINES, MOST_LETTERS, LONGEST_CELL = 40, 1500, 150
MEANING = (
    r"A claim is a formula or a statement written as code. One that \emph{survived} was broken by no "
    "instance that a search tried, which is evidence and not proof. To rest on a refuted statement leaves a "
    "result open, not false."
)


def is_ours(path: Path) -> bool:
    """Whether writing over it loses nothing: it is empty, or our table from end to end."""
    lines = [line.strip() for line in path.read_text("utf-8-sig", errors="replace").strip().splitlines()]
    return not lines or (lines[0], lines[-1]) == (FIRST, LAST)


def write_table(path: Path, nodes: Sequence[Node], report: Report, steps: Mapping[int, str] = {}) -> None:
    """`steps` counts those of the proofs of each node."""
    rows, seed, effort = report.records, report.options.seed, report.options.effort
    run = f"The claims were checked by gammaregret, with seed {seed} and {effort} effort."
    sentences = [*summary(nodes), *[run] * bool(rows), *map(without_folders, report.warnings)]
    if ids := untied(nodes):
        sentences.append(f"Claims that are tied to no statement: {some(ids[:MOST_NAMED], len(ids))}.")
    lines = [
        r"\medskip\hrule\nobreak\smallskip",
        _row([rf"\textbf{{{name}}}" for name in ("Statement", "Claims", "Verdict", "Rests on refuted")]),
        r"\nobreak\smallskip\hrule\nobreak\smallskip",
        *(
            _row(_cells(node, nodes, steps.get(number, "")))
            for number, node in enumerate(nodes)
            if node.counts or (node.statement and node.rests_on)
        ),
        r"\nobreak\smallskip\hrule\medskip",
        *map(escape, sentences),
        MEANING + r"\par",
        *(line for row in rows for line in _details(row)),
    ]
    write_text(path, "\n".join([FIRST, HEAD, SETUP, *lines, FOOT, LAST, ""]))


def _row(cells: Sequence[str]) -> str:
    columns = r"@{\hspace{0.019\linewidth}}".join(rf"p{{{width}\linewidth}}" for width in WIDTHS)
    body = " &\n".join(rf"\raggedright\strut {cell}\strut" for cell in cells)
    return f"\\begin{{tabular}}[t]{{@{{}}{columns}@{{}}}}\n{body}\n\\end{{tabular}}\\par"


def _cells(node: Node, nodes: Sequence[Node], steps: str) -> list[str]:
    named = node.statement and node.statement.title
    ids = [_code(_cut(check.id, LONGEST_CELL)) for check in node.claims[:MOST_NAMED]]
    verdict = rf"\textbf{{{node.verdict}}}" if node.verdict == "refuted" else standing(node)
    if parts := node.only_parts:
        verdict += ", only " + some([f"({_ref(part)})" for part in parts[:MOST_NAMED]], len(parts))
    if node.partial:
        verdict += " in part: " + escape(_cut("; ".join(node.partial), LONGEST_CELL))
    counted = rf"\newline{{\footnotesize Its proof has {steps}.}}" * bool(steps)
    return [
        _name(node) + (f" ({title(_cut(named, LONGEST_CELL))})" if named else "") + counted,
        some(ids, len(node.claims)),
        verdict,
        some([_name(nodes[index]) for index in node.rests_on[:MOST_NAMED]], len(node.rests_on))
        or "no proof found" * node.lacks_proof,
    ]


def _name(node: Node) -> str:
    if (statement := node.statement) is None:
        return _code(_cut(node.name, LONGEST_CELL))
    kind = escape(statement.kind.title())
    if statement.label is None:
        return f"{kind} at {_code(node.name)}"
    if statement.numbered:
        return f"{kind}~{_ref(statement.label)}"
    return f"{kind} on page~{_ref(statement.label, 'pageref')}"  # Its \ref would give its section's number.


def _ref(label: str, command: str = "ref") -> str:
    """A label with a macro in it would be run."""
    plain = label.isprintable() and not re.search(r"[\\{}%#~]|\^\^", label)
    return f"\\{command}{{{label}}}" if plain else _code(label)


def _details(row: Record) -> Iterator[str]:
    """A witness or the cause of a doubt. Of a claim that holds, only the note."""
    lines = row.note.splitlines() if row.verdict in ("survived", "proved") else row.details
    if lines:
        yield rf"\medskip{_code(_cut(row.id, LONGEST_CELL))}: \textbf{{{row.verdict}}}\par\nobreak"
        yield r"{\footnotesize\ttfamily\leftskip=2em\parindent=-1em"
        for line in lines if len(lines) <= MOST_LINES else [*lines[: MOST_LINES - 5], "…", *lines[-4:]]:
            yield escape(_cut(without_folders(line), MOST_LETTERS)) + r"\par"
        yield "}"


def _code(text: str) -> str:
    return rf"\texttt{{{escape(text)}}}"


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + " …"
