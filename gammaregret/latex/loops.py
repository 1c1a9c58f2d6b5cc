"""Loops over a list with commas. Only those are unrolled whose body may cite, label or input something."""

import re

from .macros import Macros
from .source import Span, items_of
from .stream import Stream

LOOPS = {"foreach", "@for", "forcsvlist", "docsvlist", "ProcessList", "clist"}
LONGEST = 1000


def unroll(name: str, stream: Stream, macros: Macros) -> None:
    variable, items, body = _parts(name, stream)
    if not (items and macros.matters(body)):
        return stream.keep(" ")
    values = [item.strip() for item in items_of(macros.spelled(items.text))]
    if values[1:-1] == ["..."] and (values[0] + values[2]).isdecimal():
        values = list(map(str, range(int(values[0]), int(values[2]) + 1)[:LONGEST]))
    pieces = re.split(re.escape(variable) + ("(?![A-Za-z@]) *" if variable[0] == "\\" else ""), body)
    stream.insert(value.join(pieces) + " " for value in values if value)


def _parts(name: str, stream: Stream) -> tuple[str, Span | None, str]:
    if name == "foreach" and (match := stream.take(r"(\\[A-Za-z]+)\s*(?:\[[^]]*\])?\s*in\b")):
        return match[1], stream.argument(), stream.word()
    if name == "@for" and (match := stream.take(r"(\\[A-Za-z@]+)\s*:=")):
        return match[1], stream.skip_past(r"\\do(?![A-Za-z])"), stream.code()
    if name == "clist" and (match := stream.take(r"_map_(inline|function):[nN]{2}")):
        return "#1", stream.argument(), stream.code() + "{#1}" * (match[1] == "function")
    if name == "forcsvlist":
        body = stream.code()
        return "#1", stream.argument(), body + "{#1}"
    if name in ("docsvlist", "ProcessList"):
        return "#1", stream.argument(), (stream.code() if name == "ProcessList" else r"\do") + "{#1}"
    return "", None, ""
