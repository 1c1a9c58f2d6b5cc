"""The ranges that a formula leaves unsaid. Each becomes a fact that is marked as assumed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...._base.errors import InputError
from ..formula import LOEWNER, Relation, Span
from ..tree import (
    MIRRORED,
    ONE,
    ZERO,
    Call,
    Number,
    Reduce,
    Symbol,
    Tree,
    free_names,
    offset,
    substitute,
    walk,
)
from .expressions import Expressions
from .quantifiers import ends, index_uses
from .relations import set_kind, underlying
from .survey import root


def assumed(reader: Expressions, conclusion: Sequence[Relation], facts: Sequence[Relation]) -> list[Relation]:
    names = reader.names
    for fact in (fact for fact in facts if fact.op in LOEWNER):
        for side in (fact.left, fact.right):
            if isinstance(side, Symbol):
                set_kind(reader, side, "symmetric")
    found = list(_of_indices(reader, conclusion, facts))
    found += _of_an_mdp(reader, facts) if names.setting else []
    for name in names.temperatures:
        if name in names.variables and not any(_ends_of(Symbol(name), facts, "≥")):
            found.append(Relation("<", ZERO, Symbol(name)))
    wholes = _whole_numbers(reader, [*conclusion, *facts, *found])
    dimensions = {name for variable in names.variables.values() for name in free_names(*variable.shape)}
    for name in wholes:
        lows = [end for end in _ends_of(Symbol(name), [*facts, *found], "≥") if not free_names(end)]
        declared = names.variables[name].kind == "whole" or names.variables[name].among
        set_kind(reader, Symbol(name), "whole")
        if (name in dimensions and not any(end != ZERO for end in lows)) or not (lows or declared):
            found.append(Relation("≥", Symbol(name), ONE))
    return [replace(each, assumed=True) for each in dict.fromkeys(found) if each not in facts]


def _ends_of(value: Tree, facts: Sequence[Relation], direction: str) -> Iterator[Tree]:
    """What it is at least, or at most."""
    strict = {"≥": ">", "≤": "<"}[direction]
    for fact in facts:
        for side, op, end in (
            (fact.left, fact.op, fact.right),
            (fact.right, MIRRORED.get(fact.op), fact.left),
        ):
            if side == value and op in (direction, strict, "="):
                yield end


def _of_indices(
    reader: Expressions, conclusion: Sequence[Relation], facts: Sequence[Relation]
) -> Iterator[Relation]:
    """An index of the conclusion stays within what it numbers, or within the sums over the same family."""
    names = reader.names
    trees = [tree for relation in conclusion for tree in relation.trees]
    found = index_uses(reader, trees)
    for definition in names.definitions.values():
        for letter, uses in index_uses(reader, definition.trees).items():
            found[letter] += uses if letter not in definition.parameters else []
    sums = [node for tree in trees for node in walk(tree) if isinstance(node, Reduce)]
    for letter in dict.fromkeys([*found, *(name for each in (*conclusion, *facts) for name in each.names)]):
        if letter not in names.variables or letter in ("S", "A", "H"):
            continue
        uses, index = found.get(letter, []), Symbol(letter)
        span = ends(reader, letter, uses)
        if span is None and letter not in reader.survey.limits and not list(_ends_of(index, facts, "≤")):
            span = next(_summed(letter, [use.of for use in uses if use.shift == 0], sums), None)
        if span is not None and span[0] == ONE and Relation("≤", ZERO, index) in facts:
            raise InputError(f"entries, states and stages are numbered from 1, so {letter} cannot start at 0")
        if span is not None and letter not in free_names(*span):
            yield from (Relation("≤", span[0], index), Relation("≤", index, span[1]))


def _summed(letter: str, members: Sequence[Tree], sums: Sequence[Reduce]) -> Iterator[tuple[Tree, Tree]]:
    bound = {each.index for each in sums}
    for each in sums:
        same = {substitute(member, {letter: Symbol(each.index)}) for member in members}
        if same & set(walk(each.body)) and not (bound | {letter}) & set(free_names(each.low, each.high)):
            yield each.low, each.high


def _whole_numbers(reader: Expressions, relations: Sequence[Relation]) -> list[str]:
    """Sizes, limits, indices, and the arguments of a factorial."""
    names = reader.names
    pending = [size for variable in names.variables.values() for size in variable.shape]
    pending += [Symbol(name) for name in names.variables if name in ("S", "A") * bool(names.setting)]
    pending += [Symbol(name) for name in names.variables if names.size_of_letter(name)]
    pending += [Symbol("H")] * (names.setting == "episodic" and "H" in names.variables)
    parts = [(each.trees, [span.index for span in each.over]) for each in relations]
    parts += [(each.trees, list(each.parameters)) for each in names.definitions.values()]
    pending += [end for each in relations for span in each.over for end in span[1:] if end]
    for trees, own in parts:
        pending += [Symbol(letter) for letter in index_uses(reader, trees) if letter not in own]
        for node in (node for tree in trees for node in walk(tree)):
            match node:
                case Reduce(_, _, low, high):
                    pending += [end for end in (low, high) if not set(free_names(end)) & set(own)]
                case Call("factorial" | "binom", args):
                    pending += args
                case Call("matrix power" | "bellman" | "soft bellman", (*_, times)):
                    pending.append(times)
                case Symbol(name, indices) if "_{#" in name:
                    pending += [each for each in indices if offset(each) and free_names(each)[0] not in own]
    free = {name for each in relations for name in each.names}
    free |= {name for each in names.definitions.values() for name in each.names}
    found = []
    for tree in pending:
        match tree:
            case Symbol(name, ()) if name in names.definitions:
                pending.append(names.definitions[name].body)
            case Symbol(name, ()) if name in names.variables and not tree.shape:
                found.append(name)
            case Call("+" | "-" | "*" | "neg" | "^") | Call("/", (_, Number())):
                pending += [each for each in tree.args if not _is_real(reader, each)]
    dimensions = {name for variable in names.variables.values() for name in free_names(*variable.shape)}
    return [name for name in dict.fromkeys(found) if name in free | dimensions]


def _is_real(reader: Expressions, tree: Tree) -> bool:
    """In a limit such as αn, only n is whole."""
    if not isinstance(tree, Symbol) or tree.name in reader.names.definitions:
        return False
    return tree.name.startswith("\\") and tree.name not in (r"\ell", r"\tau")


def _of_an_mdp(reader: Expressions, facts: Sequence[Relation]) -> Iterator[Relation]:
    names = reader.names
    if names.setting == "discounted" and r"\gamma" in (*names.variables, *names.definitions):
        yield from (Relation("≤", ZERO, Symbol(r"\gamma")), Relation("<", Symbol(r"\gamma"), ONE))
    for name, variable in list(names.variables.items()):
        if name.endswith("_{#}") and (size := names.size_of_letter(name[:-4])) and not variable.shape:
            member, every = Symbol(name, (Symbol("i"),)), (Span("i"),)  # As s_h, a state at each stage.
            set_kind(reader, member, "whole")
            yield from (Relation("≤", ONE, member, every), Relation("≤", member, size, every))
    usual: dict[str, Tree | None] = {"≥": ZERO, "≤": ONE}
    rewards = [name for name in (*names.variables, *names.equated) if root(name) == "r" and "#" not in name]
    for name in sorted(rewards, key=len):
        reward = names.symbol(name, ())
        if not reward.shape or name in names.declared or name in names.unbounded:
            usual = dict.fromkeys(usual) if name == "r" else usual
            continue
        for direction, default in usual.items():
            own = _reward_end(reward, facts, direction)
            if own is None and default is not None:
                yield Relation("≤", default, reward) if direction == "≥" else Relation("≤", reward, default)
            usual[direction] = own if name == "r" and own is not None else default


def _reward_end(reward: Symbol, facts: Sequence[Relation], direction: str) -> Tree | None:
    """A number that a fact puts at this end of the rewards' range."""
    for side in (side for fact in facts for side in (fact.left, fact.right)):
        size = isinstance(side, Call) and side.op in ("abs", "norm ∞") and underlying(side.args[0]) == reward
        if size or underlying(side) == reward:
            for end in _ends_of(side, facts, "≤" if size else direction):
                if not any(node.shape for node in walk(end)):
                    return Call("neg", (end,)) if size and direction == "≥" else end
    return None
