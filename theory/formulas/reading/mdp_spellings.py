"""Other ways in which papers write the symbols of an MDP: v_π, q_*, ℙ, p(s' | s, a), R(s, a) and ℬ."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ..errors import Ambiguous
from .clauses import Clause
from .survey import is_parenthesis, root
from .syntax import Syntax

_OPERATORS = (r"\mathcal{B}", r"\mathbb{B}", r"\mathbb{T}")


def in_our_spelling(stated: Sequence[Clause], facts: Sequence[Clause]) -> tuple[list[Clause], list[Clause]]:
    """A symbol that a fact declares or defines is left as it is."""
    nodes = [node for clause in (*stated, *facts) for node in clause.chain.walk()]
    own = {
        fact.sides[0].factors[0].text
        for fact in facts
        if fact.signs == [":="] or (fact.signs == ["∈"] and fact.sides[1].sup)
    }
    written = {node.text for node in nodes if node.kind == "name"}
    aliases = {r"\mathbb{P}": "P", **dict.fromkeys(_OPERATORS, r"\mathcal{T}")}
    for name, after in (pair for node in nodes if node.kind == "term" for pair in pairwise(node.parts)):
        arguments = [part.kind for part in after.parts] if is_parenthesis(after) else []
        if name.text == "p" and "mid" in arguments and len(arguments) == 4 and "P" not in written:
            aliases["p"] = "P"
        if name.text == "R" and arguments == ["name", "name"] and "r" not in written and name.plain:
            aliases["R"] = "r"
        if name.letter == "T" and "T" not in own and after.kind == "name" and root(after.text) in ("V", "Q"):
            rest = after.place.words
            raise Ambiguous(name.place.to(after.place), rf"\mathcal{{T}} {rest}", rf"T \cdot {rest}")
    aliases = {name: ours for name, ours in aliases.items() if name not in own}
    aliases |= {rf"\hat{{{name}}}": rf"\hat{{{ours}}}" for name, ours in aliases.items()}

    def respelt(node: Syntax) -> Syntax:
        sub, sup = (script and respelt(script) for script in (node.sub, node.sup))
        text = (
            aliases.get(node.text, node.text)
            if node.kind == "name" and not (sub and sub.kind == "operator")
            else node.text
        )
        if node.kind == "name" and root(text) in (*"VQAvqPrd", r"\pi") and text not in own:
            if (
                sup is None
                and sub is not None
                and _is_policy(sub)
                and (sub.text == "*" or root(text) != r"\pi")
            ):
                sub, sup = None, sub
            text = text.upper() if text in ("v", "q") and sup and _is_policy(sup) else text
        return replace(node, text=text, parts=tuple(map(respelt, node.parts)), sub=sub, sup=sup)

    conclusion, given = (
        [each._replace(chain=respelt(each.chain)) for each in part] for part in (stated, facts)
    )
    return conclusion, given


def _is_policy(script: Syntax) -> bool:
    return script.text == "*" or (script.kind == "name" and root(script.text) == r"\pi")
