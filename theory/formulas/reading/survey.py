"""A first look at the whole text, to tell what its scripts and parentheses mean.

A subscript is an index if its letter has one somewhere that is plainly an index: a letter that a sum binds or
that is a whole number, or one of h, i, j, k, l, m, n, s and t. Otherwise it is part of the name, as in ε_r.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ..formula import Setting
from .syntax import Syntax

USUAL_INDICES = (*"hijklmnst", r"\ell")
WHOLE_SETS = (r"\mathbb{N}", r"\mathbb{Z}")
OF_AN_EPISODE = ("V", "Q", "P", "r", r"\pi")  # In an MDP, the k of V_h^k is an index.
BIG = ("sum", "prod", "max", "min", "Var", r"\mathbb{E}")


class Head(NamedTuple):
    """A name with its scripts told apart."""

    stem: str  # With those that are part of the name.
    lower: tuple[Syntax, ...] = ()  # Indices.
    upper: tuple[Syntax, ...] = ()
    power: Syntax | None = None

    def key(self, arguments: int = 0, lower: int | None = None) -> str:
        def holes(form: str, count: int) -> str:
            return form.format(",".join("#" * count)) if count else ""

        below = holes("_{{{}}}", len(self.lower) if lower is None else lower)
        stem = (
            f"{{{self.stem}}}"
            if (below and "_" in self.stem) or (self.upper and "^" in self.stem)
            else self.stem
        )
        return stem + below + holes("^{{({})}}", len(self.upper)) + holes("({})", arguments)


def root(name: str) -> str:
    r"""The V of \hat{V}'_{1}."""
    return re.sub(r"\\(hat|tilde|bar|check|underline)\{|[_^('].*|[{}]", "", name)


def letters(node: Syntax | None) -> list[str]:
    return [each.text for each in node.walk() if each.kind == "name"] if node else []


def is_parenthesis(node: Syntax | None) -> bool:
    return node is not None and node.kind == "group" and node.text == "()"


def arguments(group: Syntax) -> Sequence[Syntax]:
    """P(s' | s, a) is the entry (s, a, s'), and π(a | s) the entry (s, a)."""
    bars = [position for position, part in enumerate(group.parts) if part.kind == "mid"]
    return (*group.parts[bars[0] + 1 :], *group.parts[: bars[0]]) if bars else group.parts


class Survey:
    def __init__(self, statements: Sequence[Syntax], setting: Setting):
        self.setting, self.statement = setting, statements[0]
        nodes = [node for statement in statements for node in statement.walk()]
        names = [node for node in nodes if node.kind == "name"]
        operators = [node for node in nodes if node.text in BIG and node.sub and node.kind != "group"]
        self.names = {node.text for node in names}
        self.bound = {letter for node in operators for letter in _bound_by(node)}
        self.limits = {letter for node in operators for letter in letters(node.sup)}
        self.limits |= {letter for node in operators for letter in _upper_ends(node)}
        self.whole = self.limits | {letter for node in nodes for letter in _declared_whole(node)}
        self.free = {letter for statement in statements for letter in _free(statement, frozenset())}
        self.ranges: dict[str, list[Syntax]] = defaultdict(list)  # The sums with limits, by their index.
        for node in operators:
            for letter in _bound_by(node) if node.sup else ():
                self.ranges[letter].append(node)
        defined = [head for node in nodes for head in _heads(node, ":=")]
        declared = [head for node in nodes for head in _heads(node, "∈")]
        self.given_upper = {  # Superscripts that a fact shows not to be powers.
            (head.text, "#" if self._has_index(head.sup) else _label(head.sup))
            for head in (*defined, *declared)
            if head.sup and head.sup.kind != "number"
        }
        self.given_upper |= {(head.text, "2") for head in defined if head.sup and head.sup.text == "2"}
        self.indexed = {
            node.text for node in names if node.sub and not _is_word(node.sub) and self._has_index(node.sub)
        }
        self.subscripted_above = {
            each.text for node in names if node.sup for each in node.sup.walk() if each.sub is not None
        }
        self.bare: set[str] = set()  # Somewhere it has no parenthesis after it.
        self.applied: set[str] = set()  # Somewhere it has one that cannot be a factor.
        followed = {
            id(name): group
            for node in nodes
            if node.kind == "term"
            for name, group in pairwise(node.parts)
            if is_parenthesis(group)
        }
        alone = {id(part) for group in followed.values() for part in group.parts}
        self.used_as_index = {node.text for node in names if id(node) in alone}
        self.used_as_index |= {letter for node in names for letter in letters(node.sub)}
        self.numbers = {node.text for node in names if id(node) not in alone and node.sub is None}
        for node in names:
            key, group = self.head(node).key(), followed.get(id(node))
            if group is None:
                self.bare.add(key)
            elif len(group.parts) > 1 or group.parts[0].letter or group.parts[0].kind == "number":
                self.applied.add(key)

    def outside(self, operators: Sequence[str]) -> frozenset[str]:
        """The names, as they are written, that stand outside all of these. None, unless each side has one."""

        def found(node: Syntax) -> Iterator[Syntax]:
            yield node
            parts = list(node.parts if node.kind != "name" else ())
            while parts:
                yield from found(part := parts.pop(0))
                if part.text in operators and node.kind == "term":
                    parts = parts[1:] if parts and parts[0].kind == "group" else []

        sides = [list(found(side)) for side in self.statement.parts[::2]]
        if not all(any(node.text in operators for node in side) for side in sides):
            return frozenset()
        names = (node for side in sides for node in side if node.kind == "name")
        return frozenset(
            node.text if node.sub is None else node.place.words.replace(" ", "") for node in names
        )

    def widened(self, node: Syntax) -> Syntax | None:
        """Σ_i a_i + b_i with b_i inside the sum. That is not meant in max_a Q(a) − Q(a)."""
        if node.kind not in ("+", "-"):
            return None
        left, right = self.widened(node.parts[0]) or node.parts[0], node.parts[1]
        if left.kind in ("+", "-"):
            last = self.widened(replace(node, parts=(left.parts[1], right)))
            return last and replace(left, parts=(left.parts[0], last))
        for at, operator in enumerate(left.factors[:-1], 1):
            inner = replace(left, parts=left.parts[at:])
            indices = (
                set(_bound_by(operator)) - self._unbound
                if operator.text in BIG[:4] and operator.sub
                else set()
            )
            if indices & set(_free(right, frozenset())) and letters(inner) != letters(right):
                body = Syntax("group", node.place, "[]", (replace(node, parts=(inner, right)),))
                return replace(left, parts=(*left.parts[:at], body))
        return None

    @cached_property
    def _unbound(self) -> set[str]:
        """The letters of a side in which no sum binds them."""
        found: set[str] = set()
        for side in self.statement.parts[::2]:
            operators = [node for node in side.walk() if node.text in BIG[:4] and node.sub]
            found |= set(letters(side)).difference(*map(_bound_by, operators))
        return found

    def indices_of(self, operator: Syntax) -> list[str]:
        return _bound_by(operator)

    def is_index(self, letter: str) -> bool:
        usual = (*USUAL_INDICES, *"a" * bool(self.setting))
        return letter.rstrip("'") in usual or letter in self.bound or letter in self.whole

    def _has_index(self, script: Syntax | None) -> bool:
        return any(map(self.is_index, letters(script)))

    def head(self, node: Syntax) -> Head:
        head, sub, sup = Head(node.text), node.sub, node.sup
        if sup is None:
            pass
        elif sup.text in ("*", r"\dagger") or _is_word(sup) or (node.text, _label(sup)) in self.given_upper:
            head = Head(f"{node.text}^{{{_label(sup)}}}")
        elif (
            is_parenthesis(sup)
            and sup.plain
            and all(each.kind in ("name", "number", "+", "-") for each in sup.parts)
        ):
            head = head._replace(upper=sup.parts) if self._is_upper(node, sup) else head._replace(power=sup)
        elif (
            self.setting
            and root(node.text) in OF_AN_EPISODE
            and self._has_index(sup)
            and sup.kind != "group"
            and not _has_a_policy(sup)
        ) or ((node.text, "#") in self.given_upper and (sup.kind != "number" or sup.text in "01")):
            head = head._replace(upper=sup.items)
        else:
            head = head._replace(power=sup)
        if sub is None:
            return head
        if node.text in self.indexed and not _is_word(sub) and not _is_foreign(sub, self):
            return head._replace(lower=self.indices(sub))
        return head._replace(stem=f"{head.stem}_{{{_label(sub)}}}")

    def _is_upper(self, node: Syntax, group: Syntax) -> bool:
        """x^{(t)} is a member of a family, and γ^{(t−1)} a power."""
        lone = all(each.letter or each.kind == "number" for each in group.parts)
        if lone and self._has_index(group):
            self.given_upper.add((node.text, "()"))
        return (node.text, "()") in self.given_upper or (node.text, "#") in self.given_upper

    def indices(self, script: Syntax) -> tuple[Syntax, ...]:
        """a_{ij} has two, and a_{2i} has one."""
        several = script.kind == "term" and all(part.letter for part in script.parts)
        return script.parts if several else script.items


def _has_a_policy(script: Syntax) -> bool:
    return any(root(letter) == r"\pi" for letter in letters(script)) or script.factors[0].text == "greedy"


def _is_word(script: Syntax) -> bool:
    first = script.items[0]
    return first.kind == "operator" or (first.text.startswith(r"\mathrm") and first.plain)


def _is_foreign(script: Syntax, survey: Survey) -> bool:
    """A Greek letter or a star, which is part of the name even where other subscripts are indices."""
    greek = script.letter and script.text.startswith("\\") and not survey.is_index(script.text)
    return bool(greek or script.kind == "mark")


def _label(script: Syntax | None) -> str:
    """One spelling for each script that is part of a name."""
    assert script is not None
    if script.kind == "operator":
        return "\\" + script.text
    if script.kind in ("name", "number", "mark") and script.plain:
        return {"∞": r"\infty"}.get(script.text, script.text)
    if script.kind in ("term", "list"):
        return (" " if script.kind == "term" else ",").join(map(_label, script.parts))
    return script.place.words


def _bound_by(operator: Syntax) -> list[str]:
    assert operator.sub is not None
    found: list[str] = []
    for item in operator.sub.items:
        if item.kind == "mid":
            break
        sides = item.parts[::2] if item.kind == "chain" else (item,)
        found += [letter for side in (sides[1:-1] or sides[:1]) for letter in letters(side)]
    return found if operator.text in BIG[:4] or operator.sub.kind != "name" else []


def _upper_ends(operator: Syntax) -> list[str]:
    """The n of 1 ≤ i ≤ n and of i ∈ [n]."""
    chains = [item.parts for item in (operator.sub.items if operator.sub else ()) if item.kind == "chain"]
    ends = [parts[-1] for parts in chains if len(parts) > 3 or parts[1].text == "∈"]
    return [letter for end in ends for letter in letters(end)]


def _free(node: Syntax, bound: frozenset[str]) -> Iterator[str]:
    """The letters that stand somewhere outside every sum whose subscript has them."""
    if node.kind == "name" and node.text not in bound:
        yield node.text
    for part in (*node.parts, *filter(None, (node.sub, node.sup))):
        if node.kind == "term" and part.text in BIG:
            bound |= set(letters(part.sub))
        yield from _free(part, bound)


def _heads(node: Syntax, sign: str) -> list[Syntax]:
    head = node.parts[0].factors[0] if node.kind == "chain" and node.parts[1].text == sign else None
    return [head] if head and head.kind == "name" else []


def _declared_whole(node: Syntax) -> Iterator[str]:
    if _heads(node, "∈"):
        member, _, collection, *_ = node.parts
        listed = collection.text == r"\{\}" or (collection.text == "[]" and len(collection.parts) == 1)
        if member.letter and (collection.text in WHOLE_SETS or (listed and len(collection.parts) != 2)):
            yield member.text
        yield from letters(collection.sup) + letters(collection.sub)
