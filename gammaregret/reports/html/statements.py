"""A docstring as HTML: `_x`, `_{…}` and `^…` are lowered and raised, and all the rest stays text."""

import re

from markupsafe import Markup, escape

_BRACES = r"\{(?:[^{}]|\{[^{}]*\})+\}"
_PARENTHESES = r"\((?:[^()]|\([^()]*\))+\)"
_LETTER = r"[^\W\d_]"

_MARKED = re.compile(
    rf"""
      `(?P<code>[^`]+)`
    | (?P<name>\b[A-Za-z]{{2,}}_[A-Za-z]{{2}}\w* | \b[A-Za-z]*(?:_[A-Za-z0-9]*){{2,}}\b)  # max_len, a_b_c
    | (?<=\S) _ (?P<sub>{_BRACES} | [0-9]+ | [A-Za-z]{{1,3}}(?![A-Za-z]) | (?![A-Za-z]){_LETTER})
    | (?<=\S) \^ (?P<sup>{_BRACES} | {_PARENTHESES} | [-−]?[0-9]+(?:\.[0-9]+)? | {_LETTER}(?:_\w)? | \*)
    """,
    re.VERBOSE,
)


def paragraphs(statement: str) -> list[Markup]:
    return [_scripts(text) for text in re.split(r"\n\s*\n", statement) if text.strip()]


def _scripts(text: str) -> Markup:
    parts, end = [], 0
    for match in _MARKED.finditer(text):
        parts += [escape(text[end : match.start()]), _element(match)]
        end = match.end()
    return Markup().join([*parts, text[end:]])


def _element(match: re.Match[str]) -> Markup:
    if match["name"]:
        return escape(match["name"])
    if match["code"]:
        return Markup("<code>{}</code>").format(match["code"])
    script = match["sub"] or match["sup"]
    inner = _scripts(script[1:-1] if script[0] in "{(" else script)
    return Markup("<sub>{}</sub>" if match["sub"] else "<sup>{}</sup>").format(inner)
