"""Reading a step of a paper, in which a term that we do not know is an unknown function of its arguments.

Such a term becomes a family, whose name is its LaTeX with a hole for each index. Sums over what we cannot
count, and expectations, become finite sums of any length, which keeps the laws that steps use.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations

from ..errors import Ambiguous, FormulaError
from ..formula import Relation, Span, Variable
from ..tree import ONE, ZERO, Call, Reduce, Symbol, Tree, offset, with_children
from . import shapes
from .expressions import FUNCTION_LIKE, INDICATORS, Expressions
from .sums import is_a_number
from .survey import BIG, USUAL_INDICES, Survey, is_parenthesis, letters
from .syntax import Row, Syntax

OWN_AXES = 3  # So Q_1(s_1, a_1) is a case of Q_h(s_h, a_h). More would make the family too large to draw.
EXPECTATIONS = (r"\mathbb{E}", r"\mathbf{E}", r"\mathrm{E}", r"\mathbb{\mathrm{E}}")
CHANCES = (r"\Pr", r"\mathbb{P}", r"\mathbf{P}", r"\mathrm{Pr}", r"\mathrm{Prob}")
# Between two terms, these are no factors.
BINARY = re.compile(
    r"\\(cup|cap|setminus|pm|mp|circ|otimes|oplus|to|\w*arrow|approx|subset\w*|notin|propto)|…"
)
# These act on all that follows them.
OPERATORS = re.compile(
    r"\\(i+nt|oint|lim\w*|arg\w*|nabla|partial|big\w+|mathrm\{(arg|lim|ess)\w*\}|mathbb\{[DV]\})"
)


@dataclass
class Choices:
    """How to read what is ambiguous. `met` collects the kinds that came up."""

    others: frozenset[str] = frozenset()  # The kinds that get their second reading.
    met: set[str] = field(default_factory=set)
    lawful: bool = False  # Whether some unknown terms are tied by laws that the formula does not state.

    def first(self, kind: str) -> bool:
        self.met.add(kind)
        return kind not in self.others


class Lenient(Expressions):
    unknowns = True

    def __init__(self, survey: Survey, choices: Choices):
        super().__init__(survey)
        self.choices = choices
        self.ranges: dict[
            str, list[Relation]
        ] = {}  # What is known of an unknown term, as that a norm is ≥ 0.
        self.heads: dict[
            str, dict[Symbol, list[Tree] | None]
        ] = {}  # The terms of each, with their arguments.
        self.worlds: list[str] = []  # The outcomes of the expectations that are open.
        self.constants = survey.outside(EXPECTATIONS)

    def facts(self) -> Iterator[Relation]:
        """With them, that a function has one value at equal arguments."""
        yield from (fact for facts in self.ranges.values() for fact in facts)
        for head, terms in self.heads.items():
            for (one, these), (other, those) in combinations(terms.items(), 2):
                if one.name == other.name:
                    continue
                if these and those and len(these) == len(those) and not (one.indices or other.indices):
                    same = Call("and", tuple(Call("=", pair) for pair in zip(these, those, strict=True)))
                    yield Relation("=", one, other, where=same, assumed=True)
                else:
                    self.choices.lawful |= head.endswith("(") or not head[-1:].isalpha() or head in CHANCES

    def read(self, node: Syntax) -> Tree:
        wide = self.survey.widened(node)
        return super().read(node if wide is None or self.choices.first("reach") else wide)

    def product(self, row: Row) -> Tree:
        if any(BINARY.fullmatch(each.text) for each in row):
            return self._unknown([row.popleft() for _ in list(row)], "…")
        return super().product(row)

    def operand(self, row: Row) -> Tree:
        node = row[0]
        if node.kind == "name" and node.text in EXPECTATIONS and len(row) > 1:
            return self._expectation(row)
        if node.kind == "name" and OPERATORS.fullmatch(node.text):
            return self._unknown([row.popleft() for _ in list(row)], node.text + "…")
        if node.text == "∞":
            return self._unknown([row.popleft()], "")
        if node.kind == "name" and not self._is_known(node, row):
            return self._name(row)
        if (
            node.kind == "operator"
            and node.text in BIG[:4]
            and node.sub
            and len(row) > 1
            and _has_unknown_limits(node)
        ):
            return self._sum(row.popleft(), row)
        rest, scope = list(row), self.names.scope
        try:
            return super().operand(row)
        except FormulaError as error:
            if isinstance(error, Ambiguous) or node.kind in ("+", "-", "neg", "sign", "chain", "list"):
                raise
            row.clear()
            row.extend(rest)
            self.names.scope = scope
        return self._instead(row)

    def _is_known(self, node: Syntax, row: Row) -> bool:
        names, head = self.names, self.survey.head(node)
        group = row[1] if len(row) > 1 and is_parenthesis(row[1]) else None
        keys = [
            head.key(len(group.parts) if group else 0),
            *(head.key(lower=n) for n in range(len(head.lower) + 1)),
        ]
        if node.text in names.scope or any(map(names.is_given, keys)) or node.text in self.aliases.values():
            return node.sub is None or node.text not in names.scope
        if node.text in INDICATORS:
            event = node.sub or (row[1] if len(row) > 1 and row[1].kind == "group" else None)
            first = event and (event.items if event is node.sub else event.parts)[0]
            return (
                event is not None
                and first is not None
                and first.kind == "chain"
                and not self._never_fires(event)
            )
        if names.setting and not node.text.startswith((r"\mathbb", r"\mathrm", r"\Pr")):
            return (
                node.text in (*"VQAPrdSHsah", r"\pi", r"\gamma", r"\mu", r"\mathcal{T}")
                or node.text[:4] == r"\hat"
            )
        return node.text == "e" and node.sub is None and node.sup is not None

    def _never_fires(self, event: Syntax) -> bool:
        """Two unknown reals are never found equal, and a step would hold for that reason alone."""
        chains = [node for node in event.walk() if node.kind == "chain"]
        equated = [node for node in chains if any(sign.text in ("=", "≠") for sign in node.parts[1::2])]
        return any(
            each.kind == "name" and not (each.plain and self.survey.is_index(each.text))
            for node in equated
            for each in node.walk()
        )

    def _instead(self, row: Row) -> Tree:
        """For what the notation does not reach."""
        node = row.popleft()
        if node.kind == "name":
            row.appendleft(node)
            return self._name(row)
        if node.text in BIG[:4] and node.kind == "operator" and row and row[0].kind != "sign" and node.sub:
            return self._sum(node, row)
        if node.kind == "operator":
            taken = [row.popleft()] if row and row[0].kind == "group" else [row.popleft() for _ in list(row)]
            return self._unknown(
                [node, *taken], f"\\{node.text}…", (ZERO,) * (node.text in ("KL", "TV", "Var"))
            )
        is_power = node.sup is not None and self._is_power(node.sup)
        base = replace(node, sup=None) if is_power else node
        if is_power and node.text != "‖‖" and node.sub is None:
            return self.raised(self.read(base), node.sup)
        tree = self._unknown(
            [base], node.text or node.kind, (ZERO,) * (node.text in ("‖‖", "||") and base.sup is None)
        )
        return self.raised(tree, node.sup if is_power else None)

    def _is_power(self, script: Syntax) -> bool:
        marks = any(each.kind in ("mark", "list", "opaque", "chain") for each in script.walk())
        if (
            marks
            or (is_parenthesis(script) and len(letters(script)) < 2)
            or script.text.startswith(r"\mathrm")
        ):
            return False
        return not letters(script) or (
            r"\pi" not in letters(script) and script.letter != "T" and self.choices.first("power")
        )

    def _name(self, row: Row) -> Tree:
        node = row.popleft()
        plain = node.sub is None and not (row and is_parenthesis(row[0]))
        power = (
            node.sup
            if node.sup and (self._is_power(node.sup) or (plain and node.text == r"\gamma"))
            else None
        )
        parts = [replace(node, sup=None) if power else node]
        if row and self._is_argument(node, row[0]):
            after = row[0].sup if row[0].sup and self._is_power(row[0].sup) else None
            parts.append(replace(row.popleft(), sup=None) if after else row.popleft())
            while not after and row and is_parenthesis(row[0]) and row[0].plain and row[0].parts[0].letter:
                parts.append(row.popleft())
            ends = (ZERO, ONE) if node.text in (*CHANCES, *INDICATORS[:4]) and parts[-1].sup is None else ()
            return self.raised(self.raised(self._unknown(parts, node.text + "(", ends), power), after)
        ends = (ZERO, ONE) if node.text in INDICATORS[:4] and node.sub else ()
        return self.raised(self._unknown(parts, "", ends), power)

    def _is_argument(self, node: Syntax, group: Syntax) -> bool:
        if group.kind != "group" or group.text not in (
            "()",
            "[]",
            r"\{\}",
            *["{}"] * (node.text in INDICATORS),
        ):
            return False
        named = node.text.startswith((r"\mathrm", r"\mathbb", r"\mathcal")) or node.text in (
            *CHANCES,
            "O",
            "o",
        )
        if named or len(group.parts) > 1 or group.parts[0].kind in ("chain", "opaque", "mark"):
            return True
        key = self.survey.head(node).key()
        if not is_parenthesis(group) or node.text in self.names.scope:
            return False
        if group.parts[0].kind in ("name", "number") or key in self.survey.applied:
            return True
        if key in self.survey.bare:
            return False
        return self.choices.first("application") == (
            node.text in FUNCTION_LIKE or not node.plain or node.text.isupper()
        )

    def _unknown(
        self, parts: list[Syntax], head: str, ends: tuple[Tree, ...] = (), kind: Variable | None = None
    ) -> Tree:
        indices: list[Tree] = []
        text = " ".join(self._spelt(part, indices) for part in parts)
        random = self.worlds and not (parts[0].letter and parts[0].text in self.survey.whole)
        if random and (parts[0].text if parts[0].sub is None else _spelling(parts[0])) not in self.constants:
            text, indices = (
                text + "[" + ",".join("#" * len(self.worlds)) + "]",
                [*indices, *map(Symbol, self.worlds)],
            )
        if len(parts) == 1 and parts[0].letter and not indices:
            return self.names.symbol(parts[0].text, ())
        symbol = self.names.symbol(f"⟦{text}⟧", indices, kind)
        every = tuple(Symbol(f"i_{{{n}}}") for n in range(len(indices)))
        over, member = tuple(Span(each.name) for each in every), replace(symbol, indices=every)
        self.ranges[symbol.name] = [
            Relation(op, member, end, over, assumed=True) for op, end in zip("≥≤", ends, strict=False)
        ]
        if head:
            self.heads.setdefault(head, {}).setdefault(
                symbol, self._arguments(parts) if head[-1] == "(" else None
            )
        return symbol

    def _arguments(self, parts: list[Syntax]) -> list[Tree] | None:
        nodes = [node for each in parts[-1].parts for node in each.walk()]
        plain = parts[0].plain and all(
            node.plain and node.kind in ("name", "number", "+", "-", "frac") for node in nodes
        )
        known = plain and not set(letters(parts[-1])) & set(self.names.scope)
        return [self.read(each) for each in parts[-1].parts] if known else None

    def _spelt(self, node: Syntax, indices: list[Tree], bound: frozenset[str] = frozenset()) -> str:
        """Its LaTeX in one spelling, with a hole for each whole number in its scripts and arguments."""
        bound |= set(letters(node.sub)) if node.text in BIG else set()
        inner, spelt = bound, []
        for part in node.parts:
            inner |= set(letters(part.sub)) if part.text in BIG else set()
            spelt.append(self._hole(part, indices, inner) or self._spelt(part, indices, inner))
        text = _JOINED.get(node.kind, " ".join)(spelt) if spelt else _text(node)
        if node.kind == "group":
            opener, closer = _BRACKETS.get(node.text, (node.text[:1], node.text[1:]))
            text = opener + _listed(spelt) + closer
        for mark, script in (("_", node.sub), ("^", node.sup)):
            numbered = mark == "_" and node.kind == "name" and node.text in self.survey.indexed
            items = script.items if script else ()
            holes = (
                self._hole(each, indices, bound, numbered) or self._spelt(each, indices, bound)
                for each in items
            )
            text += f"{mark}{{{_listed(holes)}}}" if items else ""
        return text

    def _hole(self, node: Syntax, indices: list[Tree], bound: frozenset[str], numbered: bool = False) -> str:
        """# for an index. Past `OWN_AXES`, one that is the k-th plus a constant c is §k§c§: no new axis."""
        found = letters(node)
        whole = all(
            each.plain and (each.kind in ("name", "+", "-") or each.text.isdigit()) for each in node.walk()
        )
        known = all(
            (each in self.names.scope or self.survey.is_index(each)) and each not in bound for each in found
        )
        if not (whole and known and (found or numbered)):
            return ""
        own = offset(index := self._index(node))
        for at, other in enumerate(map(offset, indices)):
            if len(indices) >= OWN_AXES and own and other and own[0] == other[0]:
                return f"§{at}§{own[1] - other[1]}§"
        indices.append(index)
        return "#"

    def _index(self, node: Syntax) -> Tree:
        if node.kind == "name":
            return Symbol(node.text) if node.text in self.names.scope else self.names.symbol(node.text, ())
        return Call(node.kind, tuple(map(self._index, node.parts))) if node.parts else self.read(node)

    def _sum(self, node: Syntax, row: Row) -> Tree:
        """Over a set that we cannot count. Sums over the same set have the same length."""
        assert node.sub is not None
        indices = list(dict.fromkeys(self.survey.indices_of(node)))
        first = node.sub.items[-1]
        sides = first.parts[::2] if first.kind == "chain" else ()
        starts = len(sides) == 2 and first.parts[1].text in ("=", "≥") and len(indices) == 1
        if not indices or not all(each.kind == "name" or each is first for each in node.sub.items):
            return self._unknown([node, *(row.popleft() for _ in list(row))], node.text + "…")
        plain = starts and all(
            each.plain and each.kind in ("name", "number", "+", "-") for each in sides[1].walk()
        )
        low = self.number(sides[1]) if plain else ONE
        outer = set(letters(node.sup)) | (set() if plain else set(letters(first)) - set(indices))
        if outer & set(self.names.scope):
            return self._unknown([node, *(row.popleft() for _ in list(row))], node.text + "…")
        with self.names.binding(dict.fromkeys(indices, ())):
            tree = self.product(row)
        for index in reversed(indices):
            if not starts and index.rstrip("'") not in USUAL_INDICES and is_a_number(index, tree):
                member = self.names.symbol(f"⟦{index}_{{#}}⟧", [Symbol(index)])  # Of a set of any numbers.
                tree = _as_a_member(index, member, tree)
            named = (
                _spelling(node.sup)
                if node.sup
                else r"\infty"
                if plain
                else ""
                if sides
                else index.rstrip("'")
            )
            named += (
                ""
                if plain or not sides
                else ":" * bool(named) + _spelling(sides[-1] if first.parts[1].text == "∈" else first)
            )
            tree = Reduce(node.text, index, low, self._count(named), tree, shape=tree.shape)
        self.choices.lawful |= bool(starts)
        return tree

    def _count(self, name: str) -> Tree:
        count = self.names.symbol(f"⟦|{name}|⟧", (), Variable("", "whole"))
        self.ranges[count.name] = [Relation("≥", count, ONE, assumed=True)]
        return count

    def _expectation(self, row: Row) -> Tree:
        """A weighted mean. What stands outside every expectation too is a constant. All else is random."""
        node, group = row.popleft(), row[0]
        if group.kind == "sign":
            return self._unknown([node], "")
        bracketed = group.kind == "group" and group.text in ("[]", "()", r"\{\}")
        inside = list(row.popleft().parts if bracketed else ())
        bar = next((at for at, each in enumerate(inside) if each.kind == "mid"), len(inside))
        if bracketed and (bar != 1 or inside[0].kind in ("chain", "opaque")):
            return self._unknown([node, group], node.text + "…")
        drawn = [
            each.parts[0].text
            for each in (node.sub.items if node.sub else ())
            if each.kind == "chain" and each.parts[0].letter
        ]
        world, depth = r"\omega" + "'" * len(self.worlds), len(self.worlds)
        measure = Syntax(
            "term", node.place, parts=(replace(node, text=r"\mathbb{P}", sup=None), *inside[bar:])
        )
        count, before = self._count(r"\Omega"), self.constants
        weights = self._unknown([measure], "", kind=Variable("", "distribution", (count,)))
        self.worlds.append(world)
        self.constants = frozenset(
            each for each in before if not set(re.findall(r"\\?\w+'*", each)) & set(drawn)
        )
        try:
            with self.names.binding({world: ()}):
                body = shapes.number(self.read(inside[0]) if bracketed else self.product(row))
        finally:
            self.worlds, self.constants = self.worlds[:depth], before
        self.choices.lawful = True
        mean = Reduce("E", world, ONE, count, body, None, weights)
        return self.raised(mean, group.sup) if bracketed else mean


def _as_a_member(index: str, member: Tree, tree: Tree) -> Tree:
    if isinstance(tree, Symbol):
        return member if tree.name == index else tree
    return with_children(tree, partial(_as_a_member, index, member))


def _listed(items: Iterable[str]) -> str:
    return re.sub(",([|:]),", r"\1", ",".join(items))


def _command(name: str, parts: list[str]) -> str:
    return "\\" + name + "".join(f"{{{each}}}" for each in parts)


_UNMARKED = str.maketrans("#§", "♯¶")  # These mark the holes of a name.
_BRACKETS = {"‖‖": (r"\|", r"\|"), r"\{\}": (r"\{", r"\}"), "{}": ("{", "}")}
_JOINED: dict[str, Callable[[list[str]], str]] = {
    **{sign: sign.join for sign in "+-∧∨"},
    "list": ",".join,
    "neg": lambda parts: "-" + parts[0],
    "!": lambda parts: parts[0] + "!",
    **{name: partial(_command, name) for name in ("frac", "sqrt", "binom", "cases")},
}


def _has_unknown_limits(operator: Syntax) -> bool:
    """As a sum from τ_i to N_a(T) has."""
    assert operator.sub is not None
    ends = [
        side
        for each in operator.sub.items
        if each.kind == "chain" and each.parts[1].text != "∈"
        for side in each.parts
    ]
    nodes = [node for end in (*ends, *filter(None, [operator.sup])) for node in end.walk()]
    applied = any(node.kind == "term" and any(map(is_parenthesis, node.parts[1:])) for node in nodes)
    return applied or any(node.kind == "name" and not node.plain for node in nodes)


def _text(node: Syntax) -> str:
    return (
        "\\" + node.text
        if node.kind == "operator"
        else (":" if node.place.words == ":" else "|")
        if node.kind == "mid"
        else node.text.translate(_UNMARKED)
    )


def _spelling(node: Syntax) -> str:
    return node.place.words.replace(" ", "").translate(_UNMARKED)
