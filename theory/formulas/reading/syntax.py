"""Tokens as a syntax tree: brackets, scripts, sums and chains.

What `f(x)`, `a/bc` or `x_i` mean depends on the rest of the formula. So a term is left as a row of items.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..errors import Ambiguous, FormulaError, Place
from .tokens import ACCENTS, CLOSERS, FONTS, OPERATORS, PAIRS, RELATIONS, Token, tokenize

DEEPEST = 30  # Of brackets within each other.
TALLEST = 100  # Of the tree, in which a sum of k terms counts k.
MOST_DIGITS = 300

SIGNS = ("·", "×", "*", "/", "⊙")
_FENCES = {"|(": "|)", "‖(": "‖)"}
_MARKS = ("∞", "⊤", "…", r"\dagger")
_STARTS = (
    *("number", "letter", "word", r"\frac", r"\binom", r"\sqrt", r"\begin{cases}", r"\mathrm"),
    *(*ACCENTS, *FONTS, *OPERATORS, *PAIRS, *_FENCES, *_MARKS),
)
_UNSUPPORTED = {
    r"\int": "we do not read integrals",
    r"\lim": "we do not read limits",
    r"\Pr": r"we do not read the chance of an event: write it as \sum_i p_i \mathbb{1}\{…\}",
    r"\pm": "state the case with + and the case with − apart",
    r"\approx": "≈ says nothing that can be checked: bound the difference",
    r"\iff": "state each direction apart",
    r"\arg": r"we do not read arg max: in an MDP, write \mathrm{greedy}(Q)",
    **dict.fromkeys((r"\choose", r"\over"), r"write \binom{n}{k} or \frac{a}{b}"),
    **dict.fromkeys((r"\to", r"\rightarrow"), "we do not read limits"),
    r"\notin": "state the range as an inequality",
    r"\exists": "we read only statements about all values",
}


@dataclass(frozen=True)
class Syntax:
    """By kind, what `text` and `parts` hold:

    number, name, operator, mark, sign: the text.    group: its brackets, and its items, with `mid` for a bar.
    term: its items.    +, -, neg, ∧, ∨, !, frac, binom, sqrt, cases: the operands.
    chain: sides, with a sign between each two.    list: items.    for: a statement, and what qualifies it.
    """

    kind: str
    place: Place
    text: str = ""
    parts: tuple["Syntax", ...] = ()
    sub: "Syntax | None" = None
    sup: "Syntax | None" = None

    @property
    def plain(self) -> bool:
        return self.sub is None and self.sup is None

    @property
    def letter(self) -> str | None:
        return self.text if self.kind == "name" and self.plain else None

    @property
    def items(self) -> tuple["Syntax", ...]:
        return self.parts if self.kind == "list" else (self,)

    @property
    def factors(self) -> tuple["Syntax", ...]:
        return self.parts if self.kind == "term" else (self,)

    def walk(self) -> Iterator["Syntax"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed([*node.parts, *filter(None, (node.sub, node.sup))])


Row = deque[Syntax]  # The items of a term that are still to be read.


def parse(text: str, shown: str | None = None, lenient: bool = False) -> list[Syntax]:
    """The statements of a text, which semicolons part. Errors quote `shown`, which has the same length.

    With `lenient`, brackets whose content cannot be parsed hold one node of the kind `opaque`.
    """
    tokens = tokenize(text, lenient)
    parser = _Parser(
        [each._replace(place=each.place._replace(text=shown or text)) for each in tokens], lenient
    )
    statements = [parser.statement()]
    while parser.takes(";"):
        statements.append(parser.statement())
    parser.expect("end", "a relation, an operator or the end")
    pending = [(each, 0) for each in statements]
    while pending:
        node, depth = pending.pop()
        if (depth := depth + (len(node.parts) if node.kind == "term" else 1)) > TALLEST:
            raise FormulaError(
                f"this has more operations within each other than the limit of {TALLEST}", node.place
            )
        pending += [(each, depth) for each in (*node.parts, node.sub, node.sup) if each]
    return statements


class _Parser:
    def __init__(self, tokens: list[Token], lenient: bool):
        self.tokens, self.position, self.depth, self.lenient = tokens, 0, 0, lenient

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        token = self.next
        self.position += token.kind != "end"
        return token

    def takes(self, *kinds: str) -> Token | None:
        return self.take() if self.next.kind in kinds else None

    def expect(self, kind: str, what: str) -> Token:
        if self.next.kind != kind:
            raise self.unexpected(what)
        return self.take()

    def unexpected(self, what: str) -> FormulaError:
        kind, place = self.next.kind, self.next.place
        if kind in _UNSUPPORTED:
            return FormulaError(_UNSUPPORTED[kind], place)
        if re.fullmatch(r"\\[A-Za-z]+", kind) and kind not in _STARTS:
            return FormulaError(f"we do not know {place.words}: if it is a macro, write it out", place)
        return FormulaError(f"expected {what}" + (", but the text ends" if kind == "end" else ""), place)

    def node(self, kind: str, first: Place, *parts: Syntax, text: str = "") -> Syntax:
        return Syntax(kind, first.to(self.tokens[self.position - 1].place), text, parts)

    def statement(self) -> Syntax:
        first = self.next.place
        if self.takes("for"):
            qualifier = self.items()
            self.expect(":", "a colon after the indices")
            return self.node("for", first, self.items(), qualifier)
        statement = self.items()
        if self.takes("⟹"):
            statement = self.node("⟹", first, statement, self.items())
        while self.takes("for"):
            statement = self.node("for", first, statement, self.items())
        return statement

    def items(self) -> Syntax:
        first, parts = self.next.place, [self.chain()]
        marks = (",", "and", "mid", *[":"] * bool(self.depth))
        while (mark := self.takes(*marks)) and self.next.kind not in ("for", "&"):
            if mark.kind != ",":
                parts.append(Syntax("and" if mark.kind == "and" else "mid", mark.place))
            elif self.takes("and"):
                parts.append(Syntax("and", mark.place))
            parts.append(self.chain())
        return parts[0] if len(parts) == 1 else self.node("list", first, *parts)

    def chain(self) -> Syntax:
        first, parts = self.next.place, [self.extreme()]
        while sign := self.takes(*RELATIONS):
            parts += [Syntax("sign", sign.place, sign.kind), self.extreme()]
        return parts[0] if len(parts) == 1 else self.node("chain", first, *parts)

    def extreme(self) -> Syntax:
        """Papers disagree on whether ∧ binds more tightly than +, and so on what a ∧ b ∨ c is."""
        first, left = self.next.place, self.sum()
        while sign := self.takes("∧", "∨"):
            right, word = self.sum(), sign.place.words
            one, other = left.place.words, right.place.words
            if left.kind in ("+", "-", "∧", "∨") and left.kind != sign.kind:
                head, last = left.place.text[left.place.start : left.parts[1].place.start], left.parts[1]
                raise Ambiguous(
                    first.to(right.place),
                    f"({one}) {word} {other}",
                    f"{head}({last.place.words} {word} {other})",
                )
            if right.kind in ("+", "-"):
                start, tail = right.parts[0], right.place.text[right.parts[0].place.end : right.place.end]
                raise Ambiguous(
                    first.to(right.place),
                    f"{one} {word} ({other})",
                    f"({one} {word} {start.place.words}){tail}",
                )
            left = self.node(sign.kind, first, left, right)
        return left

    def sum(self) -> Syntax:
        first, left = self.next.place, self.signed()
        while sign := self.takes("+", "-"):
            left = self.node(sign.kind, first, left, self.signed())
        return left

    def signed(self) -> Syntax:
        first, sign = self.next.place, self.takes("+", "-")
        term = self.term()
        return self.node("neg", first, term) if sign and sign.kind == "-" else term

    def term(self) -> Syntax:
        first = self.next.place
        if self.next.kind == "·" and self.tokens[self.position + 1].kind in (",", "mid", ")"):
            return Syntax("mark", self.take().place, "·")
        parts = [self.scripted()]
        while self.next.kind in (*_STARTS, *SIGNS):
            if sign := self.takes(*SIGNS):
                parts.append(Syntax("sign", sign.place, sign.kind))
            if sign and (minus := self.takes("-")):
                parts.append(self.node("neg", minus.place, self.scripted()))
            else:
                parts.append(self.scripted())
            if parts[-1].kind == parts[-2].kind == "number" and parts[-2].plain and parts[-1].plain:
                raise FormulaError("expected an operator between these numbers", parts[-1].place)
        return parts[0] if len(parts) == 1 else self.node("term", first, *parts)

    def scripted(self) -> Syntax:
        first, node = self.next.place, self.atom()
        while mark := self.takes("_", "^", "'", "!"):
            if mark.kind == "!":
                if node.kind == "!":
                    raise FormulaError("we do not read a double factorial: write a product", mark.place)
                node = self.node("!", first, node)
                continue
            script = None if mark.kind == "'" else self.script()
            if script is None or script.text == "'":
                if node.kind != "name":
                    raise FormulaError(
                        r"a prime must be part of a name: write ^\top to transpose", mark.place
                    )
                node = replace(node, text=node.text + "'")
            elif (node.sub if mark.kind == "_" else node.sup) is not None:
                raise FormulaError("this is a second script on one symbol: add braces", mark.place)
            else:
                node = replace(node, sub=script) if mark.kind == "_" else replace(node, sup=script)
            node = replace(node, place=first.to(self.tokens[self.position - 1].place))
        return node

    def script(self) -> Syntax:
        kinds = [token.kind for token in self.tokens[self.position : self.position + 4]]
        for inside in (["*"], ["+"], ["-"], ["'"], ["+", "+"]):
            if kinds[: len(inside) + 2] == ["{", *inside, "}"]:
                first = self.next.place
                self.position += len(inside) + 2
                return self.node("mark", first, text="".join(inside))
        if kinds[0] == "-" and kinds[1] in ("number", "letter"):
            raise FormulaError("a script of several signs needs braces, as in x^{-1}", self.next.place)
        if mark := self.takes("*", "+", "-", "'"):
            return Syntax("mark", mark.place, mark.kind)
        if kinds[0] == "{" and kinds[1] in RELATIONS:  # As in ℝ_{≥0}.
            first, sign = self.take().place, self.take().kind
            end = self.sum()
            self.expect("}", "}")
            return self.node("mark", first, text=sign + end.text)
        if kinds[0] == "number" and len(digits := self.next.text) > 1:
            raise Ambiguous(self.next.place, f"{{{digits}}}", rf"{digits[0]} \cdot {digits[1:]}")
        return self.argument()

    def argument(self) -> Syntax:
        r"""Braces, or one token, as in \frac12."""
        kind, digits, (text, start, end) = self.next
        if kind == "number" and len(digits) > 1 and digits[:2].isdigit():
            self.tokens[self.position] = Token(kind, digits[1:], Place(text, start + 1, end))
            return Syntax("number", Place(text, start, start + 1), digits[0])
        node = self.atom()
        if node.kind == "group" and node.text == "{}":
            return node.parts[0] if len(node.parts) == 1 else Syntax("list", node.place, parts=node.parts)
        return node

    def atom(self) -> Syntax:
        if self.next.kind not in _STARTS:
            raise self.unexpected("a number, a symbol or a bracket")
        self.depth += 1
        if self.depth > DEEPEST:
            raise FormulaError(f"this is nested more deeply than the limit of {DEEPEST}", self.next.place)
        node = self._atom(*self.take())
        self.depth -= 1
        return node

    def _atom(self, kind: str, text: str, place: Place) -> Syntax:
        match kind:
            case "number":
                if len(text) > MOST_DIGITS:
                    raise FormulaError(f"this number has more digits than the limit of {MOST_DIGITS}", place)
                return Syntax("number", place, text)
            case "letter" | "word":
                return Syntax("name", place, text if kind == "letter" else rf"\mathrm{{{text}}}")
            case r"\frac" | r"\binom":
                return self.node(kind[1:], place, self.argument(), self.argument())
            case r"\sqrt":
                degree = self.atom().parts[:1] if self.next.kind == "[" else ()
                if self.next.kind == "number" and len(digits := self.next.text) > 1:
                    raise Ambiguous(self.next.place, f"{{{digits}}}", rf"{digits[0]} \cdot {digits[1:]}")
                return self.node("sqrt", place, self.argument(), *degree)
            case r"\begin{cases}":
                return self.cases(place)
            case r"\mathrm":
                return self.argument()
            case _ if kind in (*ACCENTS, *FONTS):
                inner = self.argument()
                if inner.kind != "name" and (inner.kind, inner.text) not in (
                    ("number", "1"),
                    ("number", "0"),
                ):
                    if not self.lenient:
                        raise FormulaError(f"expected one symbol under {kind}", inner.place)
                    return self.node("opaque", place, Syntax("mark", place, kind), inner)
                letter = inner.text.rstrip("'")
                name = f"{kind}{{{letter}}}{inner.text[len(letter) :]}"
                return replace(inner, kind="name", text=name, place=self.node("name", place).place)
            case _ if kind in OPERATORS:
                return Syntax("operator", place, kind[1:])
            case _ if kind in _MARKS:
                return Syntax("mark", place, kind)
        return self.group(kind, place)

    def group(self, opener: str, place: Place) -> Syntax:
        closers = [_FENCES[opener]] if opener in _FENCES else PAIRS[opener]
        inside = self.content(closers) if self.lenient else self.items()
        if not (closer := self.takes(*closers)):
            shown = closers[0].rstrip(")") or ")"
            raise self.unexpected(f"{shown}, to close the {place.words} at character {place.start + 1}")
        brackets = opener[0] * 2 if opener in _FENCES else opener + closer.kind
        doubled = inside.text == brackets == "||" and inside.plain and inside.place.start == place.end
        if doubled:
            return self.node("group", place, *inside.parts, text="‖‖")
        if brackets == "{}" and inside.kind in ("name", "operator") and inside.plain:
            return inside
        return self.node("group", place, *inside.items, text=brackets)

    def content(self, closers: Sequence[str]) -> Syntax:
        start, depth = self.position, self.depth
        with suppress(FormulaError):
            inside = self.items()
            if self.next.kind in tuple(closers):
                return inside
        self.position, self.depth, unclosed, parts = start, depth, 0, []
        while self.next.kind != "end" and (unclosed or self.next.kind not in tuple(closers)):
            kind, text, place = self.take()
            unclosed += (kind in (*PAIRS, *_FENCES)) - (kind in (*CLOSERS, *_FENCES.values()))
            parts.append(
                Syntax("name", place, text) if kind == "letter" else Syntax("mark", place, text or kind)
            )
        return self.node("opaque", self.tokens[start].place, *parts)

    def cases(self, place: Place) -> Syntax:
        """A value and its condition in turn. The last value may have none."""
        parts = []
        while not self.takes(r"\end{cases}"):
            parts.append(self.extreme())
            self.takes(",")
            self.expect("&", "& and a condition")
            self.takes("if", "for")
            last = self.takes("otherwise")
            parts += [] if last else [self.chain()]
            self.takes(",", ".", ";")
            if not self.takes("\\\\") or last:
                self.expect(r"\end{cases}", r"\end{cases}")
                break
        if not parts:
            raise FormulaError("expected a value and a condition", place)
        return self.node("cases", place, *parts)
