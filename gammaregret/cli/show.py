"""What a claim says, what its proof uses, and from where its bound says anything."""

import re
import sys
import textwrap
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from .._base.errors import InputError
from ..collection.catalogue import ledger
from ..collection.citations import graph_of
from ..collection.inputs import for_agents, load
from ..collection.loading import shown
from ..collection.selection import Name, select
from ..reports.tables import no_such_id, plain_table
from ..theory.checking.formulas.orders import reading_of
from ..theory.proof_graph import ProofGraph
from ..theory.statements import Claim

DEEPEST = 20  # Of the tree of a proof. Each level indents all the later ones.


def show(console: Console, words: Sequence[str]) -> list[str]:
    """One claim in full, or a list of several. It gives a message for each file that cannot be loaded."""
    patterns, assignments = _split(words)
    with redirect_stdout(sys.stderr):  # What a user's file prints is no part of the answer.
        names, unloadable = select(patterns or ["*"])
    whole_file = len(patterns) == 1 and Path(patterns[0]).exists()
    if len(names) == 1 and (assignments or not whole_file):
        _show_claim(console, names[0], assignments)
    elif names and assignments:
        raise InputError(f"values are for one claim, and {len(names)} are selected")
    elif names:
        _show_list(console, names)
    return unloadable


def _split(words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The patterns and the values. A second word is a pattern only after a file or a folder."""
    after_file = len(words) > 1 and (words[0].endswith(".py") or Path(words[0]).is_dir())
    count = 2 if after_file and "=" not in words[1] else 1
    return words[:count], words[count:]


def _show_list(console: Console, names: Sequence[Name]) -> None:
    several = len({name.file for name in names}) > 1
    table = plain_table("claim", "expected", *["file"] * several, "source", left=4)
    for name in names:
        claim, file = name.find(), shown(name.file) if name.file else ""
        table.add_row(claim.id, claim.expected, *[file] * several, claim.citation)
    console.print(table)


def _show_claim(console: Console, name: Name, assignments: Sequence[str]) -> None:
    claim = name.find()
    answers = _answers(claim, _parse(assignments)) if assignments else []
    console.print(Text.assemble((claim.id, "bold"), f"  {claim.citation}\nExpected: {claim.expected}\n"))
    console.print(claim.statement)
    if claim.formula:
        console.print("\nRead as:", textwrap.indent(reading_of(claim.formula), "  "), sep="\n")
    if claim.bound is not None:
        console.print(f"\nbound = {claim.bound.expression}")
        for symbol, meaning in claim.bound.where.items():
            console.print(f"  {symbol} = {meaning}")
    if claim.uses:
        console.print()
        (key,), graph = graph_of([name])
        console.print(_tree(graph, key))
    if answers:
        console.print("", *answers, sep="\n")


def _tree(graph: ProofGraph[str], root: str) -> Tree:
    branch = [Tree(_label(graph, root))]
    for step in graph.steps(root, DEEPEST):
        cut = "  (show it for the steps below)" * (step.depth == DEEPEST and bool(step.lemma.uses))
        label = _label(graph, step.key).append("  (as above)" if step.repeated else cut)
        branch[step.depth + 1 :] = [branch[step.depth].add(label)]
    return branch[0]


def _label(graph: ProofGraph[str], key: str) -> Text:
    lemma = graph[key]
    if not lemma.known:
        return Text(f"{lemma.id}  {no_such_id(lemma.nearest)}", "yellow")
    if lemma.refuted:
        return Text(f"{lemma.id}  refuted", "bold red")
    if graph.refuted_below(key):
        return Text.assemble(lemma.id, ("  leans on a refuted step", "red"))
    return Text(lemma.id)


def _parse(assignments: Sequence[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"a value is written name=value, as in gamma=0.9, not {assignment!r}")
        if given.setdefault(name, value) != value:
            raise InputError(f"{name} is given two values")
    return given


def _answers(claim: Claim, given: dict[str, str]) -> list[str]:
    if (bound := claim.bound) is None:
        takers = ", ".join(other.id for other in ledger().values() if other.bound)
        raise InputError(f"{claim.id} has no bound that takes values. These do: {takers}")
    overflows: list[str] = []
    try:
        with np.errstate(all="ignore", over="call", call=lambda kind, _: overflows.append(kind)):
            answers = bound.answers(given, lambda source, gamma: for_agents(load(source, gamma)))
    except OverflowError:
        raise InputError(f"the bound of {claim.id} overflows floating point at these values") from None
    return list(map(_doubted, answers)) if overflows else answers


def _doubted(answer: str) -> str:
    """After an overflow, a bound that seems to say nothing may be one that could not be computed."""
    if none := re.fullmatch(r"Informative at no (.+)\.", answer):
        return f"The formula overflows floating point, so an informative {none[1]} may have been missed."
    if some := re.fullmatch(r"(Informative from .+) to ([\d,]+)\.", answer):
        return f"{some[1]} to at least {some[2]}. Further on, the formula overflows floating point."
    return re.sub(r"bound is -?(inf|nan)\b.*", "formula overflows floating point.", answer)
