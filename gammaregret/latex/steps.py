"""A formula cut into steps: one relation between two neighbouring sides.

A row goes on from the one before if it starts with a sign, or that one ends with one. A comma, a wide space
or words end a chain. What follows “for” or stands before ⟹ is a condition on the rest.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from .expansion import Token, among
from .source import Place
from .tidying import joined, rejoined, tidied
from .transcript import Math

COMPARISONS = among(
    r"= < > ≤ ≥ ≠ \le \leq \leqq \leqslant \ge \geq \geqq \geqslant \ne \neq \lt \gt \lesssim \gtrsim "
    r"\prec \preceq \preccurlyeq \succ \succeq \succcurlyeq"
)
DEFINING = among(r":= =: \coloneqq \coloneq \eqqcolon \triangleq \doteq \equiv \defeq")
_OTHER_SIGNS = among(
    r"\approx \simeq \sim \propto \asymp \cong \ll \gg \not \in \notin \subset \subseteq \supset \supseteq "
    r"\to \gets "
    r"\mapsto \rightarrow \leftarrow \longrightarrow \longleftarrow \xrightarrow \uparrow \downarrow"
)
_SIGNS = COMPARISONS | DEFINING | _OTHER_SIGNS
_OPERATORS = among(r"+ - / * \cdot \times \pm \vee \wedge \cup \cap")
_IMPLIES = among(r"\implies \Rightarrow \Longrightarrow \iff \Leftrightarrow \Longleftrightarrow")
_OPENERS = among(r"{ ( [ \{ \langle \lfloor \lceil \lvert \lVert \lbrace \lbrack")
_CLOSERS = among(r"} ) ] \} \rangle \rfloor \rceil \rvert \rVert \rbrace \rbrack")
# Some set a remark between two signs.
_REMARK = re.compile(r"(\\left)?\\?[{(\[]\s*\\text\{.*\}\s*(\\right)?\\?[})\]]")
_NUMBERS_ROWS = re.compile("align|flalign|gather|eqnarray|IEEE")
_FLAT = re.compile(
    r"\\(begin|end)\s*\{(aligned|split|gathered|alignedat|multlined|array|subequations|small)\}"
)
_CONDITION = re.compile(
    r"\\forall|\\text\{\W*(for|where|with|if|when|whenever|provided|since|because|as)\b.*", re.DOTALL
)
_NAME = re.compile(
    r"\\text\{(?!(and|or|if|for|where|with|then|so|hence|thus|by|since|when|as)\})[A-Za-z][\w-]*\}"
)


@dataclass(frozen=True, eq=False)
class Step:
    left: str
    sign: str
    right: str
    place: Place  # Of its sign.
    offset: int
    last_line: int  # Of its right side.
    math: Math
    labels: tuple[str, ...] = ()  # Of its row, and of the later ones of its chain.
    own_labels: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()  # That its formula puts on it.
    is_condition: bool = False

    @property
    def latex(self) -> str:
        return f"{self.left} {self.sign} {self.right}"


@dataclass
class _Chain:
    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)
    labels: list[tuple[int, str]] = field(default_factory=list)  # With the signs up to its row's end.
    is_condition: bool = False
    group: int = 0  # Chains of one group share their conditions.

    @property
    def latex(self) -> str:
        rest = (f" {sign.text} {joined(side)}" for sign, side in zip(self.signs, self.sides[1:], strict=True))
        return joined(self.sides[0]) + "".join(rest)


def steps_of(math: Math) -> list[Step]:
    chains, found = [chain for chain in _chains(math) if chain.signs], []
    for chain in chains:
        conditions = [each.latex for each in chains if each.is_condition and each.group == chain.group]
        for number, sign in enumerate(chain.signs):
            left, right = chain.sides[number : number + 2]
            if sign.text in COMPARISONS | DEFINING and joined(left) and joined(right):
                later = [(count, label) for count, label in chain.labels if count > number]
                place, ink = (
                    math.transcript.place(sign.position),
                    [each for each in right if not each.text.isspace()],
                )
                found.append(
                    Step(
                        joined(left).rstrip(" ."),
                        sign.text,
                        joined(right).rstrip(" ."),
                        place,
                        math.transcript.offset(sign.position),
                        math.transcript.place(ink[-1].position).line,
                        math,
                        tuple(label for _, label in later),
                        tuple(
                            label
                            for count, label in later
                            if count == later[0][0]
                            and (count == number + 1 or _is_one_row(math, chain, number, count))
                        ),
                        () if chain.is_condition else tuple(conditions),
                        chain.is_condition,
                    )
                )
    return found


def _is_one_row(math: Math, chain: _Chain, number: int, count: int) -> bool:
    """Whether this sign has the same number as the last of the first `count`."""
    between = math.transcript.text[chain.signs[number].position : chain.signs[count - 1].position]
    return "\\\\" not in between or not _NUMBERS_ROWS.match(math.environment)


def facts_in(math: Math) -> list[str]:
    """Each chain as it stands, also those with ∈."""
    return [chain.latex.rstrip(" .") for chain in _chains(math) if chain.signs]


def _rows(math: Math) -> Iterator[list[tuple[Token, int]]]:
    """The tokens of each, with the depth of their brackets."""
    tokens, row, depth, inner = rejoined(tidied(math.tokens)), list[tuple[Token, int]](), 0, 0
    skips = int(math.environment.startswith(("alignat", "IEEE", "empheq")))
    for at, token in enumerate(tokens):
        text, before = token.text, tokens[at - 1].text if at else ""
        if skips and (depth or text == "{"):  # The columns of an array.
            depth += (text == "{") - (text == "}")
            skips -= not depth
        elif (flat := _FLAT.fullmatch(text)) and not (inner or depth):
            skips = int(flat[1] == "begin" and flat[2] in ("array", "alignedat"))
        elif (text == "\\\\" or text.startswith(r"\intertext")) and not inner:
            yield row
            row = []
        elif text != "&" or inner or before == "&":
            inner += text.startswith(r"\begin") - text.startswith(r"\end")
            sized = before in (r"\left", r"\right")
            depth -= (text in _CLOSERS and not sized) or text == r"\right"
            row.append((token, max(depth, 0) + inner + text.startswith(r"\end")))
            depth = max(depth, 0) + ((text in _OPENERS and not sized) or text == r"\left")
    yield row


def _ink(tokens: Sequence[Token]) -> list[str]:
    blank = (r"\quad", r"\qquad", "&")
    return [
        each.text
        for each in tokens
        if not (each.text.isspace() or each.text in blank or each.text.startswith(r"\label"))
    ]


@lru_cache(maxsize=4096)
def _chains(math: Math) -> list[_Chain]:
    chains, labels = [_Chain()], list[str]()
    one_number = not _NUMBERS_ROWS.match(math.environment)
    for row in _rows(math):
        tokens, first = _with_compound_signs(row), len(chains) - 1
        _start_row(chains, tokens, math.environment)
        first = max(first, len(chains) - 1)
        for at, (token, depth) in enumerate(tokens):
            if token.text.startswith(r"\label{"):
                labels.append(token.text[7:-1])
            elif depth:
                chains[-1].sides[-1].append(token)
            else:
                _add(chains, token, [each for each, _ in tokens[at + 1 : at + 12]])
        if not one_number:
            for chain in chains[first:]:
                chain.labels += [(len(chain.signs), label) for label in labels]
            labels = []
    for chain in chains:
        chain.labels += [(len(chain.signs), label) for label in labels]
    for _, group in groupby((chain for chain in chains if chain.signs), attrgetter("group")):
        *others, last = group
        last.is_condition &= not all(each.is_condition for each in others)  # As in ∀ x > 0, f(x) ≥ 0.
    return chains


def _with_compound_signs(row: list[tuple[Token, int]]) -> list[tuple[Token, int]]:
    """:= is one sign, and a sign drops a tag that is its script."""
    done: list[tuple[Token, int]] = []
    tagged = False
    for token, depth in row:
        last = done[-1][0].text if done else ""
        if last + token.text in (":=", "=:") and not depth:
            done[-1] = done[-1][0]._replace(text=last + token.text), depth
        elif last in COMPARISONS and not done[-1][1] and (token.text in "^_ " or tagged):
            tagged = token.text in "^_{" or depth > 0
        else:
            done.append((token, depth))
    return done


def _start_row(chains: list[_Chain], row: list[tuple[Token, int]], environment: str) -> None:
    chain, ink = chains[-1], _ink([token for token, _ in row])
    before = _ink(chain.sides[-1])
    if not ink or (not before and chain.signs):
        return
    if before and before[-1] in _OPERATORS and before[-1] == ink[0]:  # Some write the sign on both lines.
        del chain.sides[-1][max(at for at, each in enumerate(chain.sides[-1]) if each.text == ink[0]) :]
    has_sign = any(token.text in _SIGNS and not depth for token, depth in row)
    indented = any(token.text in (r"\quad", r"\qquad") for token, _ in row[:4])
    goes_on = ink[0] in _SIGNS or (ink[0] in _OPERATORS and (ink[0] != "-" or indented or not has_sign))
    goes_on |= bool(before) and (
        before[-1] in _OPERATORS or row[0][1] > 0 or environment.startswith("multline")
    )
    if not (goes_on or (before and not has_sign and before[-1] != "." and not ink[0].startswith(r"\text"))):
        chains.append(
            _Chain(group=chain.group + (ink[0] not in _IMPLIES and not _CONDITION.fullmatch(ink[0])))
        )
    elif not (before or chain.signs) or chain.is_condition:  # After a remark, the last chain goes on.
        earlier = [each for each in chains if each.signs and not each.is_condition]
        if earlier and ink[0] in _SIGNS:
            chains.append(chains.pop(chains.index(earlier[-1])))


def _add(chains: list[_Chain], token: Token, ahead: Sequence[Token]) -> None:
    chain, text = chains[-1], token.text
    before, after = _ink(chain.sides[-1]), next(iter(_ink(ahead)), "")
    if text in _SIGNS:
        if chain.signs and _REMARK.fullmatch(joined(chain.sides[-1])):
            chain.sides[-1] = []
            chain.signs[-1] = token if chain.signs[-1].text == "=" else chain.signs[-1]
        elif before or not chain.signs:
            chain.signs.append(token)
            chain.sides.append([])
        else:  # It ended the row before too.
            chain.signs[-1] = token
    elif text in _IMPLIES:
        for each in chains:
            each.is_condition |= each.group == chain.group
        chains.append(_Chain(group=chain.group))
    elif text == "," and before and not chain.signs:  # As in x, y ≥ 0.
        chain.sides[-1].append(token)
    elif text in (r"\quad", r"\qquad", "&"):
        if before and before[-1] not in _OPERATORS and after not in _OPERATORS | _SIGNS:
            chains.append(_Chain(is_condition=chain.is_condition, group=chain.group))
    elif text in (",", ";", ":", r"\colon", r"\forall", r"\exists") or _is_prose(text):
        condition = bool(_CONDITION.fullmatch(text)) or (chain.is_condition and text not in (":", r"\colon"))
        chains.append(_Chain(is_condition=condition, group=chain.group))
    else:
        chain.sides[-1].append(token)


def _is_prose(text: str) -> bool:
    return text.startswith(r"\text{") and not _NAME.fullmatch(text)
