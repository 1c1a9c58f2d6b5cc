"""What a claim says, what its proof uses, and from where its bound says anything."""

import math
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from .catalogue import ledger
from .inputs import for_agents, load
from .leaning import Proof, proofs_of, refuted_steps, root, steps
from .loading import shown
from .mdps import Gram
from .mdps._specs import build, nearest
from .mdps.kernels import KERNELS, finite_gram
from .report import no_such_id, plain_table
from .selection import Name, select
from .theory import symbols
from .theory.checking import Claim
from .theory.checking.bounds import Bound
from .theory.yeh.sample_complexity import fewest_samples, sizes

MOST_PAIRS = 4000


def show(console: Console, words: Sequence[str]) -> list[str]:
    """One claim in full, or a list of several. It gives a message for each file that cannot be loaded."""
    patterns, assignments = _split(words)
    unloadable: list[str] = []
    with redirect_stdout(sys.stderr):  # What a user's file prints is no part of the answer.
        names = select(patterns, unloadable=unloadable)
    whole_file = len(patterns) == 1 and Path(patterns[0]).exists()
    if len(names) == 1 and (assignments or not whole_file):
        _show_claim(console, names[0], assignments)
    elif names and assignments:
        raise ValueError(f"values are for one claim, and {len(names)} are selected")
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
        table.add_row(claim.id, claim.expected, *[file] * several, claim.source)
    console.print(table)


def _show_claim(console: Console, name: Name, assignments: Sequence[str]) -> None:
    claim = name.find()
    answers = _answers(claim, _parse(assignments)) if assignments else []
    console.print(Text.assemble((claim.id, "bold"), f"  {claim.source}\nExpected: {claim.expected}\n"))
    console.print(claim.statement)
    if claim.bound is not None:
        console.print(f"\nbound = {claim.bound.expression}")
        for symbol, meaning in claim.bound.where.items():
            console.print(f"  {symbol} = {meaning}")
    if claim.uses:
        console.print()
        console.print(_tree(*proofs_of([name])))
    if answers:
        console.print("", *answers, sep="\n")


def _tree(proof: Proof) -> Tree:
    branch = [Tree(_label(proof, root(proof)))]
    for step in steps(proof, root(proof)):
        label = _label(proof, step.key).append("  (as above)" * step.repeated)
        branch[step.depth + 1 :] = [branch[step.depth].add(label)]
    return branch[0]


def _label(proof: Proof, key: str) -> Text:
    lemma = proof[key]
    if not lemma["known"]:
        return Text(f"{lemma['id']}  {no_such_id(lemma['nearest'])}", "yellow")
    if lemma["refuted"]:
        return Text(f"{lemma['id']}  refuted", "bold red")
    if refuted_steps(proof, key):
        return Text.assemble(lemma["id"], ("  leans on a refuted step", "red"))
    return Text(lemma["id"])


def _parse(assignments: Sequence[str]) -> dict[str, str]:
    for assignment in assignments:
        if "=" not in assignment:
            raise ValueError(f"a value is written name=value, as in gamma=0.9, not {assignment!r}")
    return dict(assignment.split("=", 1) for assignment in assignments)


def _answers(claim: Claim, given: dict[str, str]) -> list[str]:
    if (bound := claim.bound) is None:
        takers = ", ".join(other.id for other in ledger().values() if other.bound)
        raise ValueError(f"{claim.id} has no bound that takes values. These do: {takers}")
    if bound.horizon == symbols.J:
        return _samples(bound, given)
    return _horizon(bound, {name: _number(bound.names, name, text) for name, text in given.items()})


def _samples(bound: Bound, given: dict[str, str]) -> list[str]:
    """Yeh's bounds also take an MDP and a kernel in place of their sizes, and an accuracy to reach."""
    names = [*bound.names, "epsilon", "mdp", "kernel"]
    values = {
        name: _number(names, name, text) for name, text in given.items() if name not in ("mdp", "kernel")
    }
    answers: list[str] = []
    if "mdp" in given:
        if "gamma" not in values:
            raise ValueError("an MDP needs a value for gamma")
        mdp = for_agents(load(given["mdp"], values["gamma"]))
        answers += mdp.notes
        if mdp.rewards.size > MOST_PAIRS:
            raise ValueError(
                f"ρ can be computed for at most {MOST_PAIRS:,} pairs: give S, A, d and rho instead"
            )
        tabular = given.get("kernel", "identity") == "identity"
        kernel = Gram(np.eye(mdp.rewards.size)) if tabular else build("kernel", given["kernel"], KERNELS)
        values = sizes(mdp, finite_gram(kernel, *mdp.rewards.shape)) | values
        answers.append(", ".join(f"{name} = {values[name]:.6g}" for name in ("S", "A", "d", "rho")) + ".")
    elif "kernel" in given:
        raise ValueError("a kernel needs an MDP, as in mdp=chain:states=4")
    if (accuracy := values.pop("epsilon", None)) is None:
        return answers + _horizon(bound, values)
    points, rounds = fewest_samples(bound, accuracy, values)
    cost = f"J = {points:,} points and L = {rounds:,} rounds: {points * rounds:,} samples"
    return [*answers, f"For an error below {accuracy:g}, the bound asks for {cost}."]


def _horizon(bound: Bound, values: dict[str, float]) -> list[str]:
    name = bound.horizon.name
    horizon = bound.informative_from(**{other: value for other, value in values.items() if other != name})
    answers = [f"Informative from {name} = {horizon:,}." if horizon else f"Informative at no {name}."]
    if name in values:
        value, trivial = float(bound(**values)), float(bound.evaluate(bound.trivial, **values))
        says = "informative" if (value > trivial if bound.lower else value < trivial) else "vacuous"
        answers.append(f"At {name} = {values[name]:,.0f} the bound is {value:,.3f}: {says}.")
    return answers


def _number(names: list[str], name: str, text: str) -> float:
    if name not in names:
        raise ValueError(f"the bound has no {name!r}{nearest(name, names, or_list=True)}")
    try:
        value = float(text.replace(",", "") if name in symbols.COUNTS else text)
    except ValueError:
        value = math.nan
    return symbols.checked(name, value, text)
