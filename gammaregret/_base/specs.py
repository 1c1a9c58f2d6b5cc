"""Things named in text, as in `chain:states=6` or `q-learning:epsilon=0.1,alpha=0.5`."""

import ast
import difflib
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from .errors import InputError
from .limits import OPTION

Made = TypeVar("Made")

# A comma ends an option only if it is outside quotes and another option follows.
ONE_OPTION = re.compile(r"""(?:(?<!\w)(?:"[^"]*"|'[^']*')|[^,]|,(?![\s,]*\w+\s*=))+""")
WORDS = {"true": True, "false": False, "none": None}
LONGEST = 100_000  # Characters.


def options_in(listed: str) -> dict[str, str]:
    """The text of each option in `size=4,pay=(10,-1)`."""
    if len(listed) > LONGEST:
        raise InputError(f"the options are past the limit of {LONGEST:,} characters")
    options = {}
    for option in ONE_OPTION.findall(listed.strip(", ")):
        key, _, text = (part.strip() for part in option.partition("="))
        if key in options:
            raise InputError(f"{key} is given twice")
        if "," in text and not text.startswith(tuple("([{'\"")):
            raise InputError(f"{key} is {text!r}: give each option as name=value, and a list in brackets")
        options[key] = text
    return options


def value_of(key: str, text: str) -> Any:
    """A number, true, false, None, a word, text in quotes, or a tuple or list of those. Nothing is run."""
    if not text.startswith(tuple("([{'\"")):
        for number in int, float:
            with suppress(ValueError):
                return number(text)
        return WORDS.get(text.lower(), text)
    try:
        return ast.literal_eval(_BareWords().visit(ast.parse(text, mode="eval")))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise InputError(
            f"{key} must be a number, a word, text in quotes, or a tuple or list of those, not {text[:40]!r}"
        ) from None


class _BareWords(ast.NodeTransformer):
    """A shell takes the quotes off `["SF","HG"]`."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(value_of(node.id, node.id))


def build(kind: str, spec: str, makers: Mapping[str, Callable[..., Made]], **fixed: object) -> Made:
    name, _, options = (part.strip() for part in spec.partition(":"))
    if name not in makers:
        raise InputError(f"there is no {kind} {name!r}{nearest(name, makers, or_list=True)}")
    parameters = {key: p for key, p in inspect.signature(makers[name]).parameters.items() if key not in fixed}
    any_other = next((p for p in parameters.values() if p.kind is p.VAR_KEYWORD), None)
    parameters = {key: p for key, p in parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    values: dict[str, object] = {}
    for key, text in options_in(options).items():
        if (parameter := parameters.get(key, any_other)) is None:
            raise InputError(f"{name} has no option {key!r}{nearest(key, parameters, or_list=True)}")
        values[key] = _value(text, parameter, f"{key} of {name}")
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in values:
            raise InputError(f"{name} needs a value for {key}, as in {name}:{key}=…")
    return makers[name](**values, **fixed)


def nearest(word: str, known: Iterable[str], or_list: bool = False) -> str:
    """The end of a message about a mistyped word."""
    words = list(known)
    if close := difflib.get_close_matches(word, words, n=1, cutoff=0.5):
        return f": did you mean {close[0]!r}?"
    return f": choose from {', '.join(words)}" if or_list and words else ""


def _value(text: str, parameter: inspect.Parameter, name: str) -> object:
    """It is text only where the parameter's default or annotation is."""
    if isinstance(parameter.default, str) or re.search(r"\bstr\b", str(parameter.annotation)):
        return text
    value = value_of(name, text)
    if isinstance(value, bool) or (value is None and parameter.default is None):
        return value
    if parameter.annotation in (bool, "bool") and text not in ("0", "1"):
        raise InputError(f"{name} must be true or false, not {text!r}")
    if not isinstance(value, int | float) or value != value:
        raise InputError(f"{name} must be a number, not {text!r}")
    if abs(value) > OPTION and "inf" not in text.lower():
        raise InputError(f"{name} is past the limit of {OPTION:g}")
    return int(value) if float(value).is_integer() else value
