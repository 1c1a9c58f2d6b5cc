"""Decides a test from the switches and macros of the paper. None means that only TeX can decide it."""

import operator
import re

from .counters import Counters
from .macros import NAME, Macros
from .stream import Stream

_TOKEN = r"(\\[A-Za-z@]+|\\.|[^\s\\])"
_NUMBER = r"(\\value\{\w+\}|\\[A-Za-z@]+|-?\d+)"
_RELATIONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}


class Conditions:
    def __init__(self, stream: Stream, macros: Macros) -> None:
        self.stream, self.macros = stream, macros
        self.switches: dict[str, bool | None] = {"true": True, "false": False}
        self.counters = Counters(macros)
        self.in_preamble = False

    def tex_test(self, name: str) -> bool | None:
        take, spelled = self.stream.take, self.spelled
        if name == "ifdefined" and (match := take(NAME)):
            return self._is_defined(match[1])
        if name == "ifcsname" and (match := take(r"([A-Za-z]+)\s*\\endcsname")):
            return self._is_defined(match[1])
        if name == "ifnum" and (match := take(rf"{_NUMBER}\s*([<=>])\s*{_NUMBER}")):
            return _compared(spelled(match[1]), match[2], spelled(match[3]))
        if name == "ifodd" and (match := take(_NUMBER)) and (number := spelled(match[1])).isdecimal():
            return number[-1] in "13579"
        if name == "if" and take(r"0(?=\s|%|\\(?:begin|input|include|[a-z]*section)\b)"):
            return False  # A common way to comment out.
        if name in ("if", "ifx") and (match := take(rf"(?!\\csname){_TOKEN}\s*(?!\\fi\b){_TOKEN}")):
            first, second = match.groups()
            if name == "ifx":
                return self._same(first, second)
            first, second = spelled(first), spelled(second)
            return first == second if len(first) == len(second) == 1 else None
        return self.switches.get(name[2:])

    def spelled(self, text: str) -> str:
        def value(match: re.Match[str]) -> str:
            known = self.counters.values.get(match[1] or match[0])
            return match[0] if known is None else str(known)

        return self.macros.spelled(re.sub(r"\\value\{(\w+)\}|\\[A-Za-z]+", value, text))

    def _same(self, first: str, second: str) -> bool | None:
        if first[0] != "\\" and second[0] != "\\":
            return first == second
        for one, other in (first, second), (second, first):
            if re.fullmatch(r"\\@?undefined", other, re.I):
                return negated(self._is_defined(one[1:]))
        meanings = [self.macros.defined.get(token[1:]) for token in (first, second)]
        return None if None in meanings else meanings[0] == meanings[1]

    def _is_defined(self, name: str) -> bool | None:
        """A preamble asks about packages' commands, which we cannot see; the text asks about its own."""
        if name in self.macros.defined or (name.startswith("if") and name[2:] in self.switches):
            return True
        return None if self.in_preamble or self.stream.command.source.style else False

    def latex_test(self, name: str) -> bool | None:
        argument = self.stream.argument()
        test = argument.text.strip() if argument else ""
        if name == "ifstrequal":
            return test == self.stream.word()
        if name == "ifthenelse":
            return self._ifthen(test)
        holds = self._is_defined(test[1:]) if name.endswith("def") else self.switches.get(test)
        return negated(holds) if name.startswith(("not", "ifun")) else holds

    def _ifthen(self, test: str) -> bool | None:
        if match := re.fullmatch(r"(\\not|\\NOT)?\s*\\boolean\s*\{([^{}]*)\}", test):
            return negated(self.switches.get(match[2])) if match[1] else self.switches.get(match[2])
        if match := re.fullmatch(r"\\isundefined\s*\{\\(\w+)\}", test):
            return negated(self._is_defined(match[1]))
        if match := re.fullmatch(r"\\equal\s*\{([^{}]*)\}\s*\{([^{}]*)\}", test):
            first, second = map(self.macros.spelled, match.groups())
            return None if "\\" in first + second else first == second
        match = re.fullmatch(r"(\S+?)\s*([<=>])\s*(\S+)", self.spelled(test)[:100])
        return _compared(*match.groups()) if match else None


def negated(holds: bool | None) -> bool | None:
    return None if holds is None else not holds


def _compared(first: str, relation: str, second: str) -> bool | None:
    if not all(re.fullmatch(r"-?\d{1,10}", number) for number in (first, second)):
        return None
    return bool(_RELATIONS[relation](int(first), int(second)))
