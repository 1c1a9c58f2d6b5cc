"""How the statements stand, in the terminal and as JSON, and the words that all reports use for it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from .._base.files import Json
from . import steps
from .coverage import WORST_FIRST, Coverage, Node
from .tables import COLOURS, some

MOST_NAMED = 5  # Of the refuted statements under one, so that a report grows no faster than the paper.
WIDEST = 40  # A longer cell pushes its own row aside, and no other.


def document(coverage: Coverage) -> Json:
    nodes = coverage.nodes
    statements = [
        {
            "label": statement.label,
            "labels": list(statement.labels),
            "parts": list(statement.parts),
            "kind": statement.kind,
            "title": statement.title,
            "file": str(statement.file),
            "line": statement.line,
            "proofs": [place._asdict() for place in statement.proofs],
            "uses": list(statement.uses),
            "claims": [check.id for check in node.claims],
            "skeletons": [check.id for check in node.skeletons],
            "verdict": node.verdict,
            "only_parts": node.only_parts,
            "partial": node.partial,
            "rests_on": [nodes[index].name for index in node.rests_on],
            "counts": node.counts,
        }
        for node in nodes
        if (statement := node.statement)
    ]
    paper = {"statements": statements, "untied": untied(nodes), "notes": list(coverage.notes)}
    return coverage.whole_report.to_json() | paper | {"steps": steps.documents(coverage)}


def untied(nodes: Sequence[Node]) -> list[str]:
    """The ids of the claims that ran, and have no label."""
    return [
        check.id
        for node in nodes
        if not (node.statement or node.is_step)
        for check in node.claims
        if check.selected
    ]


def standing(node: Node) -> str:
    """Nothing for a definition or the like."""
    return node.verdict or ("not checked" if node.counts else "" if node.statement else "not run")


def proofs(node: Node) -> str:
    places = node.statement.proofs if node.statement else ()
    return "none found" if node.lacks_proof else ", ".join(f"{file}:{line}" for file, line in places)


def summary(nodes: Sequence[Node]) -> list[str]:
    """Sentences that hold no text of the user's."""
    statements = [node for node in nodes if node.statement]
    results = [node for node in statements if node.counts]
    if not statements:
        return ["The paper has no theorem, lemma or other statement."]
    whole = [node for node in results if node.verdict and not node.partial]
    partial = [node for node in results if node.verdict and node.partial]
    head = f"Claims cover {len(whole):,} of {len(results):,} result{'s' * (len(results) != 1)}"
    others = [
        (
            len(partial),
            f"1 other is covered only in part: {_verdicts(partial)}.",
            f"{{}} others are covered only in part: {_verdicts(partial)}.",
        ),
        (
            sum(bool(node.only_parts) for node in whole),
            "Only some equations are covered in 1 of them.",
            "Only some equations are covered in {} of them.",
        ),
        (
            sum(bool(node.rests_on) for node in statements),
            "1 statement rests on a refuted one.",
            "{} statements rest on a refuted one.",
        ),
        (
            sum(node.lacks_proof for node in statements),
            "No proof was found for 1 result.",
            "No proof was found for {} results.",
        ),
        (
            len({check.key for node in nodes for check in node.skeletons}),
            "1 skeleton is not filled in yet.",
            "{} skeletons are not filled in yet.",
        ),
        (
            len(statements) - len(results),
            "1 definition, remark or the like needs no claim.",
            "{} definitions, remarks and the like need no claim.",
        ),
    ]
    sentences = [one if count == 1 else many.format(f"{count:,}") for count, one, many in others if count]
    return [f"{head}: {_verdicts(whole)}." if whole else f"{head}.", *sentences]


def _verdicts(nodes: Sequence[Node]) -> str:
    verdicts = Counter(node.verdict for node in nodes)
    return ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in WORST_FIRST if verdicts[verdict])


def print_coverage(console: Console, nodes: Sequence[Node], notes: Sequence[str]) -> None:
    if rows := list(_rows(nodes)):
        console.print(_columns([("statement", "kind", "where", "verdict", "claims", "proof", "uses"), *rows]))
        console.print()
    for node in nodes:
        if node.statement and node.rests_on:
            names = some([nodes[index].name for index in node.rests_on[:MOST_NAMED]], len(node.rests_on))
            console.print(Text.assemble(node.name, (" rests on what is refuted: ", "red"), names))
        if node.partial:
            console.print(Text(f"{node.name} is covered in part: {'; '.join(node.partial)}"))
    if ids := untied(nodes):
        console.print(f"Not tied to a statement, for lack of label=: {', '.join(ids)}")
    console.print(*notes, " ".join(summary(nodes)), sep="\n")


def _rows(nodes: Sequence[Node]) -> Iterator[Sequence[str]]:
    for node in nodes:
        if statement := node.statement:
            only = f" (only {', '.join(node.only_parts)})" if node.only_parts else ""
            only += " in part" * bool(node.partial)
            claims = [check.id for check in node.claims] + [f"{c.id} (skeleton)" for c in node.skeletons]
            yield (
                statement.label or "(no label)",
                statement.kind,
                f"{statement.file}:{statement.line}",
                standing(node) + only + ", rests on refuted" * bool(node.rests_on and standing(node)),
                ", ".join(claims),
                proofs(node),
                ", ".join(nodes[index].name for index in node.uses),
            )


def _columns(rows: Sequence[Sequence[str]]) -> Text:
    """Not a table of rich's, which takes seconds over a thesis."""
    widths = [max(min(cell_len(cell), WIDEST) for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for number, row in enumerate(rows):
        cells = [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        line = Text("  ".join(cells).rstrip(), "bold" if number == 0 else "" if row[3] else "dim")
        start = sum(len(cell) + 2 for cell in cells[:3])
        if colour := "red" if row[3].endswith("on refuted") else COLOURS.get(row[3].partition(" ")[0]):
            line.stylize(colour, start, start + len(row[3]))
        lines.append(line)
    return Text("\n").join(lines)
