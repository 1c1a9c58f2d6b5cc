"""A formula's tokens without what is only for the eye: colours, braces with remarks, tags over signs."""

import re
from collections import deque
from collections.abc import Iterable
from itertools import pairwise

from .expansion import Token, among

TEXTS = among(r"\text \textrm \textit \textbf \texttt \textsc \textsf \textup \textnormal \mbox \hbox \emph")
_DROPPED = [  # With no argument, with one, with two and with three.
    re.compile(
        r"[$~]|\\([,;:!\s]|nonumber|notag|qed(here)?|(display|text|script)style|(no)?limits|xspace|protect|"
        r"(allow|display|no)break|relax|small|numberthis|(footnote|normal)size|mathstrut|IEEEnonumber|hfill|"
        r"noindent|(en|thin)space|unskip|ignorespaces)"
    ),
    re.compile(
        r"\\(tag|(text)?color|colorbox|[hv]?phantom|[hv]space|footnote|eqno|stepcounter|raisebox|tikzmark)"
    ),
    re.compile(r"\\addtocounter"),
    re.compile(r"\\discretionary"),
]
_UNWRAPPED = re.compile(
    r"\\(ensuremath|boxed|smash|lefteqn|math(rel|bin|op|ord|[clr]lap)|b?cancel|(under|over)brace|"
    r"shove(left|right)|substack|MoveEqLeft)"
)
_STACKED = (r"\overset", r"\underset", r"\stackrel", r"\buildrel")
_NAMED = re.compile(r".*(def|Delta|triangle).*", re.DOTALL)
_LIMITED = re.compile(r"\\(operatorname|mathrm|arg|max|min|sup|inf|lim|sum|mathbb).*", re.DOTALL)


def joined(tokens: Iterable[Token]) -> str:
    return " ".join("".join(token.text for token in tokens).split())


def argument(pending: deque[Token]) -> list[Token]:
    while pending and (pending[0].text.isspace() or pending[0].text == "*"):
        pending.popleft()
    if not pending or pending[0].text != "{":
        return [pending.popleft()] if pending else []
    pending.popleft()
    found, depth = [], 0
    while pending and ((token := pending.popleft()).text != "}" or depth):
        depth += (token.text == "{") - (token.text == "}")
        found.append(token)
    return found


def _up_to(pending: deque[Token], end: str) -> list[Token]:
    found = []
    while pending and (token := pending.popleft()).text != end:
        found.append(token)
    return found


def _follows(pending: deque[Token], *texts: str) -> bool:
    while pending and pending[0].text.isspace():
        pending.popleft()
    return bool(pending) and pending[0].text in texts


def tidied(tokens: Iterable[Token]) -> list[Token]:
    r"""A label is one token, `\label{…}`, and so is a text."""
    pending, done = deque(tokens), list[Token]()
    while pending:
        text, position = token = pending.popleft()
        if counts := [count for count, each in enumerate(_DROPPED) if each.fullmatch(text)]:
            for _ in range(counts[0]):
                argument(pending)
            if text in (r"\textcolor", r"\colorbox"):
                pending.extendleft(reversed(argument(pending)))
            done.append(Token(" ", position))
        elif _UNWRAPPED.fullmatch(text):
            inside = argument(pending) if _follows(pending, "{") else []
            if text.endswith("brace") and _follows(pending, "_", "^"):
                pending.popleft()
                argument(pending)
            rows = [each._replace(text=",") if each.text == "\\\\" else each for each in inside]
            pending.extendleft(
                reversed(
                    [Token(" ", position), *(rows if text == r"\substack" else inside), Token(" ", position)]
                )
            )
        elif text in _STACKED:
            remark = _up_to(pending, r"\over") if text == r"\buildrel" else argument(pending)
            main = argument(pending)
            if joined(main) == "=" and _NAMED.fullmatch(joined(remark)):
                main = [Token(r"\coloneqq", main[0].position)]
            elif text == r"\underset" and _LIMITED.fullmatch(joined(tidied(main))):
                main += [Token("_", position), Token("{", position), *remark, Token("}", position)]
            pending.extendleft(reversed([Token(" ", position), *main, Token(" ", position)]))
        elif text in (r"\label", r"\intertext", r"\shortintertext", *TEXTS):
            inside = argument(pending)
            name = r"\label" if text == r"\label" else r"\intertext" if "inter" in text else r"\text"
            done.append(Token(f"{name}{{{joined(inside)}}}", position))
        elif text == "\\\\":
            if (pending and pending[0].text == "*") or re.match(
                r"\[-?[\d.]+\s*[a-z]{2}\]", joined(list(pending)[:12])
            ):
                while pending and pending.popleft().text not in "*]":
                    pass
            done.append(token)
        else:
            done.append(token)
    return done


def rejoined(tokens: list[Token]) -> list[Token]:
    r"""Without the `\right.` and `\left.` that carry a bracket over a row's end, or only size a bar."""
    dropped, opened, carried = set[int](), list[int](), list[int]()
    for at, (token, after) in enumerate(pairwise(tokens)):
        if token.text == r"\left" and after.text == "." and carried:
            dropped |= {at, at + 1, end := carried.pop(), end + 1}
            opened.append(-1)
        elif token.text == r"\left":
            opened.append(at if after.text == "." else -1)
        elif token.text == r"\right":
            if opened and (start := opened.pop()) >= 0:
                dropped |= {start, start + 1, at, *[at + 1] * (after.text == ".")}
            elif after.text == ".":
                carried.append(at)
    return [token for at, token in enumerate(tokens) if at not in dropped]
