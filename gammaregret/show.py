"""What a claim says, what its proof uses, and from where its bound says anything."""

import math
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from .report import plain_table
from .selection import Name, nearest
from .theory import symbols
from .theory.checking import Claim, Verdict
from .theory.checking.bounds import Bound
from .theory.ledger import LEDGER, refuted_steps


def show_ledger(console: Console) -> None:
    table = plain_table("claim", "expected", "source", left=3)
    for claim in LEDGER.values():
        table.add_row(claim.id, claim.expected, claim.source)
    console.print(table)


def show_claim(console: Console, id: str, assignments: Sequence[str]) -> None:
    claim = Name(None, id).find()
    answers = _answers(claim, _parse(assignments)) if assignments else []
    console.print(Text.assemble((claim.id, "bold"), f"  {claim.source}\nExpected: {claim.expected}\n"))
    console.print(claim.statement)
    if claim.bound is not None:
        console.print(f"\nbound = {claim.bound.expression}")
        for symbol, meaning in claim.bound.where.items():
            console.print(f"  {symbol} = {meaning}")
    if claim.uses:
        console.print()
        console.print(_tree(claim, Tree(_label(claim))))
    if answers:
        console.print("", *answers, sep="\n")


def _tree(claim: Claim, node: Tree) -> Tree:
    for id in claim.uses:
        _tree(LEDGER[id], node.add(_label(LEDGER[id])))
    return node


def _label(claim: Claim) -> Text:
    if claim.expected == Verdict.REFUTED:
        return Text(f"{claim.id}  refuted", "bold red")
    if steps := refuted_steps(claim):
        return Text.assemble(claim.id, (f"  leans on a refuted step: {', '.join(steps)}", "red"))
    return Text(claim.id)


def _parse(assignments: Sequence[str]) -> dict[str, str]:
    for assignment in assignments:
        if "=" not in assignment:
            raise ValueError(f"a value is written name=value, as in gamma=0.9, not {assignment!r}")
    return dict(assignment.split("=", 1) for assignment in assignments)


def _answers(claim: Claim, given: dict[str, str]) -> list[str]:
    if (bound := claim.bound) is None:
        takers = ", ".join(other.id for other in LEDGER.values() if other.bound)
        raise ValueError(f"{claim.id} has no bound that takes values. These do: {takers}")
    values = {name: _number(bound, name, text) for name, text in given.items()}
    name = bound.horizon.name
    horizon = bound.informative_from(**{other: value for other, value in values.items() if other != name})
    answers = [f"Informative from {name} = {horizon:,}." if horizon else f"Informative at no {name}."]
    if name in values:
        value, trivial = float(bound(**values)), float(bound.evaluate(bound.trivial, **values))
        says = "informative" if (value > trivial if bound.lower else value < trivial) else "vacuous"
        answers.append(f"At {name} = {values[name]:,.0f} the bound is {value:,.3f}: {says}.")
    return answers


def _number(bound: Bound, name: str, text: str) -> float:
    if name not in bound.names:
        hint = nearest(name, bound.names) or f": it has {', '.join(bound.names)}"
        raise ValueError(f"the bound has no {name!r}{hint}")
    try:
        value = float(text.replace(",", "") if name in symbols.COUNTS else text)
    except ValueError:
        value = math.nan
    return symbols.checked(name, value, text)
