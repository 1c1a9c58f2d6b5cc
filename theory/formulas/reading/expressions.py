"""From the syntax of an expression to its tree: products, applications, scripts and brackets."""

from collections import deque
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from ..errors import Ambiguous, FormulaError, Place
from ..formula import Variable
from ..tree import COMPARISONS, DOT, ONE, ZERO, Call, Number, Symbol, Tree
from . import functions, mdp_notation, shapes, sums
from .names import Names
from .shapes import ANY, Mismatch, at, is_matrix
from .survey import BIG, Head, Survey, arguments, is_parenthesis, letters
from .syntax import Row, Syntax

INDICATORS = (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", r"\mathbf{I}", "I", "1")
FUNCTION_LIKE = (
    *"fgF",
    r"\phi",
    r"\varphi",
    r"\Phi",
    r"\psi",
    r"\Psi",
    r"\sigma",
    r"\Gamma",
    r"\zeta",
    r"\ell",
)
_CONSTANTS: dict[str, Tree] = {"e": Call("e"), r"\pi": Call("pi"), r"\mathbf{0}": ZERO}
_ARITHMETIC = {"neg": "neg", "∧": "min", "∨": "max", "!": "factorial", "binom": "binom"}


class Expressions:
    unknowns = False  # Whether a term may be one that we do not know.

    def __init__(self, survey: Survey):
        self.survey, self.names = survey, Names(survey, self.read)
        self.aliases: dict[str, str] = {}  # As from T := \mathcal{T}.

    def read(self, node: Syntax) -> Tree:
        return self.product(deque(node.factors))

    def number(self, node: Syntax) -> Tree:
        with at(node.place):
            return shapes.number(self.read(node))

    def product(self, row: Row) -> Tree:
        first, tree = row[0].place, self.factor(row)
        while row:
            sign = row.popleft() if row[0].kind == "sign" else None
            place = row[0].place
            with at(sign.place if sign else place):
                if sign and sign.text == "/":
                    tree = shapes.divide(tree, self.factor(row))
                    _refuse_more_after_a_slash(first, place, row)
                elif sign and sign.text == "⊙":
                    tree = shapes.entrywise("*", tree, self.factor(row))
                elif len(tree.shape) > 1 and not sign:  # PV(s, a) is an entry of PV.
                    tree = self.applied(mdp_notation.multiply(tree, self.operand(row)), row)
                else:
                    tree = mdp_notation.multiply(tree, self.factor(row))
        return tree

    def factor(self, row: Row) -> Tree:
        return self.applied(self.operand(row), row)

    def operand(self, row: Row) -> Tree:
        node = row.popleft()
        node = replace(node, text=self.aliases.get(node.text, node.text))
        with at(node.place):
            if node.text in INDICATORS and (event := self._event(node, row)):
                return event
            if node.text in BIG and node.kind != "group" and (node.sub or node.text not in ("max", "min")):
                return sums.big_operator(self, node, row)
            if node.kind == "frac" and node.parts[0].factors[0].text == "partial":
                return functions.partial_derivative(self, node, row)
            if node.kind == "operator":
                return functions.call(self, node, row)
            if self.names.setting and (found := mdp_notation.operator(self, node, row)):
                return found
            if node.kind == "name":
                return self._named(node, row)
            if node.kind == "group" and node.sub and node.sub.kind == "chain":
                return sums.table(self, node)
            if node.text == "‖‖" or (node.text == "||" and node.sub and node.sub.text != "+"):
                return self.raised(
                    functions.norm(self, node, self._group(replace(node, text="()"))), node.sup
                )
            return self.scripted(self._unscripted(node), node)

    def _unscripted(self, node: Syntax) -> Tree:
        match node.kind:
            case "number":
                return Number(Fraction(node.text))
            case "+" | "-":
                left, right = map(self.read, node.parts)
                with at(node.parts[1].place):
                    return shapes.add(node.kind, left, right)
            case "neg":
                return shapes.entrywise("neg", self.read(node.parts[0]))
            case "∧" | "∨" | "!" | "binom":
                return shapes.function(_ARITHMETIC[node.kind], *map(self.read, node.parts))
            case "frac":
                if [each.factors[0].letter for each in node.parts] == ["d", "d"] and len(
                    node.parts[1].factors
                ) == 2:
                    raise Mismatch("we do not read derivatives: write this one out")
                return shapes.divide(*map(self.read, node.parts))
            case "sqrt":
                if is_matrix(inside := self.read(node.parts[0])) and len(node.parts) == 1:
                    return shapes.power(inside, Number(Fraction(1, 2)))
                if len(node.parts) == 1:
                    return shapes.function("sqrt", inside)
                return shapes.function("root", inside, self.number(node.parts[1]))
            case "cases":
                parts = [
                    self.condition(each) if place % 2 else self.number(each)
                    for place, each in enumerate(node.parts)
                ]
                return Call("cases", tuple(parts))
            case "group":
                return self._group(node)
            case "mark" if node.text == "…":
                raise Mismatch(r"we do not read dots here: write \sum, \prod, or a fact about every index")
            case "mark" if node.text == "∞":
                raise Mismatch("expected a finite number: state it for every n in place of ∞")
            case "chain":
                raise Mismatch("expected a number here, not a relation")
        raise Mismatch("expected one number, symbol or expression here")

    def _group(self, node: Syntax) -> Tree:
        if node.text == "⟨⟩" and len(node.parts) == 2:
            return shapes.inner(*map(self.read, node.parts))
        if len(node.parts) > 1 or node.text in ("⟨⟩", "(]", "[)"):
            raise Mismatch("expected one expression in these brackets")
        (inside,) = node.parts
        if node.text == "||" and self.names.setting and (size := mdp_notation.SETS.get(inside.text)):
            return size
        op = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}.get(node.text)
        return shapes.function(op, self.read(inside)) if op else self.read(inside)

    def scripted(self, tree: Tree, node: Syntax) -> Tree:
        if node.sub is not None and node.sub.kind == "mark" and node.sub.text == "+":
            tree = shapes.function("plus", tree)
        elif node.sub is not None:
            tree = shapes.entry(tree, [self.index(each) for each in self.survey.indices(node.sub)])
        return self.raised(tree, node.sup)

    def raised(self, tree: Tree, exponent: Syntax | None) -> Tree:
        if exponent is None:
            return tree
        with at(exponent.place):
            if exponent.kind == "neg" and exponent.parts[0].text == "⊤":
                return shapes.transpose(shapes.power(tree, Call("neg", (ONE,))))
            if exponent.text == "⊤" or (exponent.letter == "T" and self._transposes(tree, exponent)):
                return shapes.transpose(tree)
            if exponent.kind == "mark" and exponent.text == "+":
                return shapes.function("plus", tree)
            exponent_tree = self.read(exponent)
            return (
                shapes.function("exp", exponent_tree)
                if tree == Call("e")
                else shapes.power(tree, exponent_tree)
            )

    def _transposes(self, tree: Tree, letter: Syntax) -> bool:
        if is_matrix(tree) and "T" in self.survey.whole:
            raise Ambiguous(letter.place, r"^\top", "^{(T)} after brackets, for the power")
        return bool(tree.shape)

    def index(self, node: Syntax) -> Tree:
        return DOT if node.kind == "mark" and node.text == "·" else mdp_notation.distribution(self, node)

    def applied(self, tree: Tree, row: Row) -> Tree:
        """A vector or a table takes the parenthesis after it, unless that is a factor."""
        if not (tree.shape and row and is_parenthesis(row[0])):
            return tree
        group = row[0]
        indices = [self.index(each) for each in arguments(group)]
        if len(indices) == 1 and not self._is_index(group.parts[0], indices[0], tree):
            return tree
        row.popleft()
        with at(group.place):
            if len(indices) == 2 and tree.shape == (shapes.S,):
                tree = mdp_notation.over_pairs(tree)
            if (
                tree.shape[0] != shapes.S
                and tree.shape[1:2] == (shapes.S,)
                and len(indices) < len(tree.shape)
            ):
                raise Mismatch("expected a stage first, as in V_h(s)")
            return self.scripted(shapes.entry(tree, indices), group)

    def _is_index(self, node: Syntax, index: Tree, of: Tree) -> bool:
        if index.shape:
            return len(of.shape) == 1 and not shapes.is_row(of) and not shapes.is_row(index)
        indices = all(self.survey.is_index(each) or each in self.names.scope for each in letters(node))
        return index == DOT or node.kind in ("name", "number") or (indices and node.kind in ("+", "-"))

    def _named(self, node: Syntax, row: Row) -> Tree:
        names, head = self.names, self.survey.head(node)
        group = row[0] if row and is_parenthesis(row[0]) else None
        if node.text in names.scope and (node.sub is None or names.scope[node.text]):
            return self.scripted(Symbol(node.text, (), names.scope[node.text]), node)
        if head.stem in functions.SUBSCRIPTED and group and not names.is_given(head.key(len(group.parts))):
            return functions.call(self, replace(node, text=functions.SUBSCRIPTED[head.stem], sub=None), row)
        if group and self._is_entropy(head, group):
            return functions.call(self, replace(node, text="entropy"), row)
        self._refuse_other_meanings(node, head, group)
        if node.sub is not None and node.sub.text == "+" and not names.is_given(head.stem):
            return self.scripted(self.read(replace(node, sub=None, sup=None)), node)
        if group and names.is_given(key := head.key(len(group.parts))):
            return self._member(key, head, row.popleft())
        tree = self._given(node, head) or (names.setting and mdp_notation.symbol(self, node, head, group))
        if tree:
            return tree
        if group and self._is_family(node, head, group):
            return self._member(head.key(len(group.parts)), head, row.popleft())
        return self.raised(
            self._constant(node, head) or self._member(head.key(), head._replace(power=None)), head.power
        )

    def _is_entropy(self, head: Head, group: Syntax) -> bool:
        """H(p) is, if H is neither a horizon nor any other number."""
        names, key = self.names, head.key()
        taken = key in self.survey.bare or names.is_given(key) or names.is_given(head.key(1))
        if key not in ("H", r"\mathcal{H}") or taken or (key == "H" and names.setting == "episodic"):
            return False
        return len(group.parts) == 1 and bool(self.read(group.parts[0]).shape)

    def _refuse_other_meanings(self, node: Syntax, head: Head, group: Syntax | None) -> None:
        names, words = self.names, node.place.words
        inverse = head.power and head.power.kind == "neg" and head.power.parts[0].text == "1"
        if inverse and group and names.is_given(head.key(len(group.parts))):
            raise Mismatch("this may be the inverse or the reciprocal: write a fraction")
        unprimed = self.survey.head(replace(node, text=node.text.removesuffix("'"))).key()
        if (
            unprimed != head.key()
            and unprimed in names.declared
            and not (names.is_given(head.key()) or names.setting)
        ):
            transposed = words.replace("'", r"^\top")
            raise Mismatch(f"this is ambiguous: write {transposed}, or declare {words}")

    def _given(self, node: Syntax, head: Head) -> Tree | None:
        """What a fact declares or defines. Subscripts that its name does not take number its entries."""
        names = self.names
        if head.power and mdp_notation.is_policy(self, head.power):
            return None
        whole = self.survey.head(replace(node, sub=None))
        if node.sub and node.sub.text.isdigit() and not names.is_given(head.key()) and not names.setting:
            head = whole._replace(lower=(node.sub,))
        for count in range(len(head.lower), -1, -1):
            if names.is_given(key := head.key(lower=count)):
                tree = self._member(key, head._replace(lower=head.lower[:count], power=None))
                if count == len(head.lower):
                    return self.raised(tree, head.power)
                if tree.shape and not (names.setting and tree.shape[0] == shapes.S and self._is_step(head)):
                    return self.raised(
                        shapes.entry(tree, list(map(self.index, head.lower[count:]))), head.power
                    )
        if not head.lower and names.is_given(key := head.key(lower=1)) and not names.is_given(head.key()):
            return (table := names.as_table(key)) and self.raised(table, head.power)
        return None

    def _is_step(self, head: Head) -> bool:
        """Beside a V, V_k is another vector, and no entry of it."""
        return not any(self.names.size_of_letter(letter) for each in head.lower for letter in letters(each))

    def _member(
        self, key: str, head: Head, group: Syntax | None = None, default: Variable | None = None
    ) -> Tree:
        given = (*head.lower, *head.upper, *(group.parts if group else ()))
        indices = list(map(self.read, given))
        symbol = self.names.symbol(key, indices, default)
        parameters = self.names.definitions[key].parameters if key in self.names.definitions else ()
        for position, (node, index) in enumerate(zip(given, indices, strict=True)):
            wanted = self.names.parameter_shape(parameters[position]) if parameters else ()
            if index.shape != wanted:
                expected = shapes.describe(Symbol("", (), wanted))
                raise FormulaError(f"expected {expected}, not {shapes.describe(index)}", node.place)
        tree = self.raised(symbol, head.power)
        return self.scripted(tree, group) if group else tree

    def member(self, head: Head, default: Variable) -> Tree:
        return self._member(head.key(), head._replace(power=None), default=default)

    def _constant(self, node: Syntax, head: Head) -> Tree | None:
        if node.text == "I" and node.sub and set(letters(node.sub)) <= self.survey.whole - self.survey.bound:
            size = self.number(node.sub)
            return Call("identity", (), (size, size)) if size in self.names.dimensions else None
        if head.key() in self.names.claimed:
            return None
        if head.key() in ("I", r"\mathbf{I}") and self.names.dimensions:
            return Call("identity", (), (ANY, ANY))
        if head.key() in (r"\mathbf{1}", r"\mathbb{1}"):
            return Call("ones", (), (ANY,))
        return _CONSTANTS.get(head.key())

    def _is_family(self, node: Syntax, head: Head, group: Syntax) -> bool:
        """N(a) is a member of a family, and c(x + y) a product."""
        survey, key, inside = self.survey, head.key(), group.place.words
        if node.text == "o" and key not in survey.bare:
            raise Mismatch("we do not read o(…): state a rate with O(…)")
        if node.text in ("O", r"\mathcal{O}", r"\tilde{O}") and key not in survey.bare:
            raise Mismatch("we read O(…) only as the last term of a side, as in f = g + O(h)")
        numbers = [
            letter
            for letter in letters(replace(group, sub=None, sup=None))
            if letter in survey.numbers
            and not (
                survey.is_index(letter) or letter in self.names.scope or (head.lower and letter in "TKH")
            )
        ]
        arithmetic = all(part.kind in ("name", "number", "+", "-") for part in group.parts)
        lone = all(part.letter or part.kind == "number" for part in group.parts)
        bare = key in survey.bare or key in self.names.claimed or self._constant(node, head)
        plainly = not bare and (node.text in FUNCTION_LIKE or (head.lower and arithmetic and not numbers))
        if (
            len(group.parts) == 1
            and (bare or key not in survey.applied)
            and not (plainly or (lone and not numbers))
        ):
            unclear = key in survey.applied or not bare
            if unclear and arithmetic and not numbers and not head.power:
                name = node.place.words
                raise Ambiguous(
                    node.place.to(group.place), rf"{name} \cdot {inside}", f"{name}_{{{inside[1:-1]}}}"
                )
            return False
        if bare and len(group.parts) == 1 and group.parts[0].kind == "number":
            return False
        if numbers:
            name = node.place.words
            cause = rf"{name} is not defined: give {name}{inside} := …, or write {name} \cdot {inside}"
            raise FormulaError(cause, node.place.to(group.place))
        return True

    def _event(self, node: Syntax, row: Row) -> Tree | None:
        """An indicator, if a relation follows it or is its subscript."""
        holder = node.sub if node.sub is not None else row[0] if row else None
        inside = holder and (holder.parts if holder.kind in ("group", "list") else (holder,))
        if not (holder and inside and inside[0].kind == "chain"):
            return None
        event = Call("indicator", (self.condition(Syntax("list", holder.place, parts=inside)),))
        return self.raised(event, node.sup) if holder is node.sub else self.scripted(event, row.popleft())

    def condition(self, node: Syntax) -> Tree:
        links: list[Tree] = []
        for chain in (each for each in node.items if each.kind != "and"):
            signs = chain.parts[1::2] if chain.kind == "chain" else [chain]
            if wrong := [sign for sign in signs if sign.kind != "sign" or sign.text not in COMPARISONS]:
                raise FormulaError("expected a comparison of numbers, such as x > 0", wrong[0].place)
            sides = pairwise(map(self.number, chain.parts[::2]))
            links += [Call(sign.text, pair) for sign, pair in zip(signs, sides, strict=True)]
        return links[0] if len(links) == 1 else Call("and", tuple(links))


def _refuse_more_after_a_slash(first: Place, denominator: Place, row: Row) -> None:
    if row and row[0].kind != "sign":
        text, last = first.text, row[-1].place
        top = text[first.start : denominator.start].strip().removesuffix("/").strip()
        bottom, rest = text[denominator.start : row[0].place.start].strip(), row[0].place.to(last).words
        raise Ambiguous(
            first.to(last), rf"\frac{{{top}}}{{{bottom} {rest}}}", rf"\frac{{{top}}}{{{bottom}}} {rest}"
        )
