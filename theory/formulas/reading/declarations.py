"""What the facts say that their symbols are: sets with a shape, and definitions.

An equation such as `L = \\log T` is a definition too, if it is the only one for its symbol.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from ..errors import FormulaError
from ..formula import LOEWNER, Kind, Variable
from ..tree import Number, Shape, Tree
from . import mdp_notation
from .clauses import Clause
from .expressions import Expressions
from .names import Equation, Names
from .survey import arguments, is_parenthesis, letters, root
from .syntax import Syntax

LARGEST_DIMENSION = 100
SIMPLEX = (r"\Delta", r"\mathcal{P}")
_MDP_TABLES = ("r", "P", r"\pi", "V", "Q")


def declare(reader: Expressions, facts: Sequence[Clause]) -> list[Clause]:
    """Enters them in `reader.names`, and gives the facts that are no definitions."""
    names = reader.names
    for fact in facts:
        if fact.signs == [":="] and fact.sides[0].letter and fact.sides[1].letter in mdp_notation.BELLMAN:
            reader.aliases[fact.sides[0].text] = fact.sides[1].text
    facts = [fact for fact in facts if fact.sides[0].letter not in reader.aliases]
    names.claimed = {letter for fact in facts for letter in _plain_numbers(names, fact)}
    for fact in facts:
        if fact.signs == ["∈"] and has_shape(fact.sides[1]):
            _declare_member(reader, *fact.sides)
    rest = _define(names, facts)
    for fact in (fact for fact in rest if set(fact.signs) & set(LOEWNER)):
        for side in (side for side in fact.sides if side.kind == "name" and side.text != "I"):
            head = reader.survey.head(side)
            if head.power is None and not names.is_given(head.key()) and not names.setting:
                names.declared[head.key()] = partial(_square, names, head.key())
    return rest


def _plain_numbers(names: Names, fact: Clause) -> list[str]:
    """Letters such as e, or a in an MDP, that this fact takes from the notation."""
    member = (
        fact.signs == ["∈"] and not has_shape(fact.sides[1]) and fact.sides[1].letter not in mdp_notation.SETS
    )
    lone = [side.text for side in fact.sides if side.letter]
    if not (member or (len(lone) == 1 == sum(bool(letters(side)) for side in fact.sides))):
        return []
    letter = fact.sides[0].text if member else lone[0]
    if not names.setting:
        return [letter]
    if names.size_of_letter(letter):
        return [letter] * (letter not in names.survey.used_as_index)
    return [letter] * (root(letter) not in _MDP_TABLES and (member or root(letter) != r"\mu"))


def has_shape(collection: Syntax) -> bool:
    first = collection.factors[0]
    return first.text in SIMPLEX or (first.sup is not None and first.sup.kind != "mark")


def _head(names: Names, side: Syntax) -> tuple[str, tuple[Syntax, ...], tuple[str, ...]] | None:
    """The key that this side declares or defines, its indices, and the states and actions of a table."""
    name, *rest = side.factors
    if name.kind != "name" or len(rest) > 1 or (rest and not (is_parenthesis(rest[0]) and rest[0].plain)):
        return None
    head, given = names.survey.head(name), arguments(rest[0]) if rest else ()
    if head.power is not None:
        return None
    axes = [each.text for each in given if each.text != "·"]
    if given and all(each.text == "·" or (each.letter and names.size_of_letter(each.text)) for each in given):
        return head.key(), (*head.lower, *head.upper), tuple(axes)
    return head.key(len(given)), (*head.lower, *head.upper, *given), ()


def _declare_member(reader: Expressions, member: Syntax, collection: Syntax) -> None:
    names = reader.names
    if (head := _head(names, member)) is None:
        raise FormulaError("expected a symbol before ∈", member.place)
    key, _, axes = head
    if names.setting and root(key) in ("r", "P", r"\pi") and (axes or names.setting == "episodic"):
        return  # It says again what the notation does.
    if key in names.declared:
        raise FormulaError("this is declared twice", member.place)

    def variable() -> Variable:
        kind, shape = _set(reader, collection)
        return Variable(key, kind, (*filter(None, map(names.size_of_letter, axes)), *shape))

    names.declared[key] = variable


def _set(reader: Expressions, collection: Syntax) -> tuple[Kind, Shape]:
    first, *rest = collection.factors
    if first.text in SIMPLEX:
        size = rest[0].parts[0] if rest and is_parenthesis(rest[0]) else first.sub
        if size is None:
            raise FormulaError(r"expected the number of outcomes, as in \Delta_n", first.place)
        rows = rest[0].sup if rest else first.sup
        outcomes = _sizes(reader, size.parts[0] if size.text == "[]" else size)
        if len(outcomes) > 1:
            raise FormulaError("expected a distribution over one set", size.place)
        return "distribution", (*(_sizes(reader, rows) if rows else ()), *outcomes)
    assert first.sup is not None
    if rest:
        raise FormulaError(r"expected one set, such as \mathbb{R}^d", collection.place)
    sizes = _sizes(reader, first.sup)
    return ("symmetric", sizes[:1] * 2) if first.text == r"\mathbb{S}" else ("real", sizes)


def _sizes(reader: Expressions, node: Syntax) -> Shape:
    parts: list[list[Syntax]] = [[]]
    for factor in node.factors:
        if factor.text == "×":
            parts.append([])
        elif parts[-1] and reader.names.setting and factor.place.words.strip("|") in ("A", r"\mathcal{A}"):
            parts.append([factor])  # ℝ^{SA} holds a table.
        else:
            parts[-1].append(factor)
    if len(parts) > 3:
        raise FormulaError("this has more axes than the limit of 3", node.place)
    return tuple(_size(reader, Syntax("term", node.place, parts=tuple(part))) for part in parts)


def _size(reader: Expressions, node: Syntax) -> Tree:
    if len(node.parts) == 1 and (size := mdp_notation.SETS.get(node.parts[0].text)):
        return reader.names.symbol(size.name, ())
    length = reader.number(node)
    if isinstance(length, Number) and not (
        length.value.denominator == 1 <= length.value <= LARGEST_DIMENSION
    ):
        raise FormulaError(
            f"a dimension must be a whole number from 1 to the limit of {LARGEST_DIMENSION}", node.place
        )
    return length


def _square(names: Names, key: str) -> Variable:
    sizes = names.dimensions or [names.symbol("d", ())]
    return Variable(key, "real", (sizes[0], sizes[0]))


def _define(names: Names, facts: Sequence[Clause]) -> list[Clause]:
    by_key: dict[str, list[tuple[Clause, Equation]]] = defaultdict(list)
    for fact in facts:
        if ":=" in fact.signs and (fact.signs != [":="] or _head(names, fact.sides[0]) is None):
            raise FormulaError("expected one symbol before :=, and one expression after it", fact.chain.place)
        if fact.signs in ([":="], ["="]) and (head := _head(names, fact.sides[0])):
            by_key[head[0]].append((fact, Equation(head[1], head[2], fact.sides[1], fact.sides[0].place)))
    uses: dict[str, set[str]] = {}
    defining: list[Clause] = []
    for key, pairs in sorted(
        by_key.items(), key=lambda item: all(fact.signs == ["="] for fact, _ in item[1])
    ):
        text, equations = pairs[0][0].sides[0].factors[0].text, [equation for _, equation in pairs]
        mentioned = {letter for each in equations for letter in letters(each.body)}
        rules = [each for each in equations if _is_rule(names, each)]
        recursion = "#" in key and any(
            node.text == text and names.survey.head(node).key() == key.partition("(#")[0]
            for each in rules
            for node in each.body.walk()
        )
        if not rules or (recursion and len(equations) == 1):  # Some entries stay free.
            continue
        if all(fact.signs == ["="] for fact, _ in pairs):
            below = _reached(mentioned - {text} if recursion else mentioned, uses)
            single = len(rules) == 1 and (recursion or len(equations) == 1)
            if text in below or not single or not _may_define(names, key, pairs[0][0], rules[0], recursion):
                continue
            names.equated.add(key)
        names.equations[key], uses[text] = equations, mentioned
        names.declared.pop(key, None)
        defining += [fact for fact, _ in pairs]
    return [fact for fact in facts if fact not in defining]


def _is_rule(names: Names, equation: Equation) -> bool:
    """Whether it is for all indices, as that of a_0 or V_{H+1} is not."""
    parameters = [names.parameter(index) for index in equation.indices]
    return all(
        each
        and (each[0] in letters(equation.body) or each[0] not in (*"nmd", each[0].upper()))
        and each[0] != "H"
        for each in parameters
    )


def _reached(start: set[str], uses: dict[str, set[str]]) -> set[str]:
    found = list(start)
    for letter in found:
        found += uses.get(letter, set()) - set(found)
    return set(found)


def _may_define(names: Names, key: str, fact: Clause, rule: Equation, recursion: bool) -> bool:
    """As a definition, an equation must say no more and no less than as a fact."""
    letter, nodes = root(key), list(rule.body.walk())
    if fact.indices or fact.premise or key in names.declared or key.partition("_")[0] in names.declared:
        return False
    if key in names.survey.whole:
        return not any(
            node.kind in ("frac", "operator", "sqrt") or node.text == "/" or "." in node.text
            for node in nodes
        )
    if names.setting and letter in (*_MDP_TABLES, r"\mu") and not (recursion and letter in "VQ"):
        copied = rule.body.kind == "name" or any(node.text == "greedy" for node in nodes)
        return (
            copied
            and root(rule.body.factors[0].text) in (letter, "greedy")
            and "^" not in key
            and "#" not in key
        )
    return not names.size_of_letter(key)
