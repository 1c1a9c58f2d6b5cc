"""A file of skeletons: claims that have a statement's label and text, and no body yet."""

import inspect
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from .._base.errors import InputError
from ..latex import Statement

HEAD = '''"""Claims for the statements of a paper. A skeleton counts as checked only once it is filled in.

Give the function parameters, say in `over` what to try, and put a comparison in place of the `raise`:

    @claim(label="lem:square", over={"x": st.floats(0, 1)})
    def lem_square(x):
        return at_most(x**2, x)
"""

from hypothesis import strategies as st  # noqa: F401

from gammaregret import at_least, at_most, claim, equal  # noqa: F401
'''
SKELETON = """

# {comment}
@claim({label}over={{}})
def {name}():
    {docstring}
    raise NotImplementedError("this skeleton is not filled in yet")
"""
IMPORTED = ("at_least", "at_most")  # The names above that a label could spell.
UNLABELLED = r". It has no label of its own, so it is tied by its line: a \label{...} would last longer"


def require_new(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise _taken(path)


def write_scaffold(
    path: Path, statements: Sequence[Statement], ids: Iterable[str], paper: Sequence[Statement] = ()
) -> None:
    """`ids` are those of the user's claims. No skeleton gets a label that two statements of `paper` share."""
    taken = {*IMPORTED, *ids}
    owners = Counter(label for each in paper for label in {*each.labels, *each.parts})
    text = HEAD + "".join(_skeleton(each, _name(each, taken), owners) for each in statements)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:  # Renaming a draft would replace a file made meanwhile.
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise _taken(path) from None


def _taken(path: Path) -> InputError:
    return InputError(f"{path} exists, and --scaffold never writes over a file: name a new one")


def _skeleton(statement: Statement, name: str, owners: Counter[str]) -> str:
    labels = [label for label in statement.labels if owners[label] < 2][:1]
    labels = labels or [label for label in statement.parts if owners[label] < 2]
    title = f" ({statement.title})" if statement.title else ""
    comment = f"{statement.kind.capitalize()}{title}, {statement.file}:{statement.line}"
    return SKELETON.format(
        comment=_escaped(" ".join(comment.split())) + UNLABELLED * (not labels),
        label=f"label={_literal(labels or [f'{statement.file}:{statement.line}'])}, ",
        name=name,
        docstring=_docstring(statement.text),
    )


def _name(statement: Statement, taken: set[str]) -> str:
    """A word such as `lem` in front keeps it from being a keyword, a builtin or a name that pytest reads."""
    label = _in_ascii(next(iter([*statement.labels, *statement.parts]), statement.title or ""))
    words = re.findall("[A-Za-z0-9]+", label)
    if len(words) < 2 or not re.match("(?!(py)?test|setup|teardown)[a-z]+:", label):
        words = [*(re.findall("[a-z]+", _in_ascii(statement.kind).lower()) or ["statement"]), *words]
    stem = "_".join(words if len(words) > 1 else [*words, "at", str(statement.line)])[:60]
    name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}_{n}") not in taken)
    taken.add(name)
    return name


def _in_ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _literal(labels: Sequence[str]) -> str:
    quoted = ['"' + _escaped(re.sub(r'["\\]', r"\\\g<0>", label)) + '"' for label in labels]
    return quoted[0] if len(quoted) == 1 else f"[{', '.join(quoted)}]"


def _docstring(text: str) -> str:
    """Raw if it can be, so that the LaTeX reads as it does in the paper."""
    lines = [line.rstrip() for line in inspect.cleandoc(text).strip().split("\n")]
    raw = all(line.isprintable() and '"""' not in line for line in lines)
    if not raw:
        lines = [_escaped(re.sub(r'["\\]', r"\\\g<0>", line)) for line in lines]
    if len(lines) > 1 or lines[0].endswith(("\\", '"')):
        lines = ["", *lines] if len(lines) > 1 else lines  # So that all its lines are indented alike.
        body = "\n".join(f"    {line}" if number and line else line for number, line in enumerate(lines))
        return "r" * raw + f'"""{body}\n    """'
    return "r" * raw + f'"""{lines[0]}"""'


def _escaped(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
