"""A formula as tokens, with all of the paper's macros written out, and each token's place kept."""

import re
from bisect import bisect_right
from collections import deque
from operator import itemgetter
from typing import NamedTuple

from .macros import History, Macro

MOST_TOKENS = 20_000  # That macros may add to one formula. Past that they are left as they are.

_TOKENS = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]*\}|\\[A-Za-z@]+|\\.|#[1-9]|\s+|.", re.DOTALL)
_GLOSSARY = re.compile(r"\\(gls|Gls|glssymbol|glsentrytext|glsname)")


def among(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A paper may define these again for their looks, as with a longer bar or a closed root.
_STANDARD = among(
    "left right frac sqrt sum prod log ln exp max min le leq ge geq in hat bar tilde epsilon cdot top dots "
    "ldots label tag eqref ref cref Cref text mathbb mathcal mathbf mathrm operatorname "
    "small footnotesize normalsize"
)


class Token(NamedTuple):
    text: str
    position: int  # In the transcript. What a macro brings in has that of its call.


def _tokens(text: str, start: int) -> list[Token]:
    return [Token(match[0], start + match.start()) for match in _TOKENS.finditer(text)]


def expanded(text: str, start: int, history: History, offset: int) -> list[Token]:
    """With the meanings that macros have at this offset."""
    pending, done, added = deque((token, frozenset[str]()) for token in _tokens(text, start)), [], 0
    while pending:
        token, within = pending.popleft()
        name = token.text[1:] if token.text[0] == "\\" else ""
        if _GLOSSARY.fullmatch(token.text):
            name = "gls " + "".join(each.text for each, _ in _argument(pending, "{"))
        macro = None if name in within or name in _STANDARD else _meaning(history, name, offset)
        if macro is None or added > MOST_TOKENS:
            done.append(token)
            continue
        arguments = {
            f"#{number}": _argument(pending, form) for number, form in enumerate(macro.parameters, 1)
        }
        body: list[tuple[Token, frozenset[str]]] = []
        for each in _in_math_mode(_tokens(macro.body, 0)):
            body += arguments.get(each.text, [(Token(each.text, token.position), within | {name})])
        added += len(body)
        pending.extendleft(reversed(body))
    return _spaced(done)


def _meaning(history: History, name: str, offset: int) -> Macro | None:
    meanings = history.get(name, [])
    before = bisect_right(meanings, offset, key=itemgetter(0))
    return meanings[max(before - 1, 0)][1] if meanings else None


def _in_math_mode(tokens: list[Token]) -> list[Token]:
    r"""The first branch of an \ifmmode."""
    texts = [token.text for token in tokens]
    if r"\ifmmode" not in texts or r"\fi" not in texts:
        return tokens
    start, end = texts.index(r"\ifmmode"), texts.index(r"\fi")
    middle = texts.index(r"\else") if r"\else" in texts else end
    return tokens[:start] + tokens[start + 1 : middle] + tokens[end + 1 :]


def _argument(pending: deque[tuple[Token, frozenset[str]]], form: str) -> list[tuple[Token, frozenset[str]]]:
    while pending and pending[0][0].text.isspace():
        pending.popleft()
    first = pending[0][0] if pending else Token("", 0)
    if form == "*" or (form[0] == "[" and first.text != "["):
        if form == "*" == first.text:
            pending.popleft()
        return [(token._replace(position=first.position), frozenset()) for token in _tokens(form[1:], 0)]
    if form == "{" and first.text != "{":
        return [pending.popleft()] if pending else []
    closer = {"{": "}", "[": "]"}.get(form[0], form)
    if form[0] in "{[":
        pending.popleft()
    found, depth = [], 0
    while pending and ((item := pending.popleft())[0].text != closer or depth):
        depth += (item[0].text == "{") - (item[0].text == "}")
        found.append(item)
    return found


def _spaced(tokens: list[Token]) -> list[Token]:
    """A command must not run into a letter that a macro has put after it."""
    spaced: list[Token] = []
    for token in tokens:
        if spaced and token.text.isalpha() and re.fullmatch(r"\\[A-Za-z]+", spaced[-1].text):
            spaced.append(Token(" ", token.position))
        spaced.append(token)
    return spaced
