"""LaTeX's counters, so that "Theorem 2.1" can be found and `\\ifnum` decided."""

import re

from .macros import Macros

_PRINTED = re.compile(
    r"\\@?(arabic|[Aa]lph|[Rr]oman)\s*(?:\{?\s*\\c@(\w+)\s*\}?|\{(\w+)\})|\\the([A-Za-z]+)\s*"
)
_TENS, _UNITS = ["", "X", "XX", "XXX"], ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]


class Counters:
    def __init__(self, macros: Macros) -> None:
        self.macros = macros
        self.values: dict[str, int | None] = {}  # None where only TeX knows.
        self.within = {"subsection": "section", "subsubsection": "subsection"}
        self.lettered = ""  # The counter of the appendices.

    def step(self, counter: str, by: int | None = 1) -> str:
        value = self.values.get(counter, 0)
        self.values[counter] = None if value is None or by is None else value + by
        reset = [counter]
        for outer in reset:
            reset += [inner for inner, each in self.within.items() if each == outer and inner not in reset]
        self.values |= dict.fromkeys(reset[1:], 0)
        return self.printed(counter)

    def heading(self, name: str) -> str:
        if name == "chapter":
            self.within["section"] = "chapter"
        return self.step(name)

    def start_appendix(self) -> None:
        self.lettered = self.within.get("section", "section")
        self.values[self.lettered] = 0

    def statement(self, counter: str | None, kind: str) -> tuple[str, ...]:
        """Its number or, if a class that we cannot see declares it, each that classes usually give."""
        if counter is not None:
            return (self.step(counter),)
        self.within |= {f"{kind} in section": "section", "all in section": "section"}
        return tuple(map(self.step, [kind, "all", f"{kind} in section", "all in section"]))

    def printed(self, counter: str, depth: int = 0) -> str:
        if counter == self.lettered or depth > 5:
            return self._as("Alph", counter)
        own = self.macros.defined.get(f"the{counter}")
        if own and "\\" not in (number := re.sub(r"[{}\s]", "", self.spelled(own.body, depth + 1))):
            return number
        outer = self.within.get(counter)
        return (f"{self.printed(outer, depth + 1)}." if outer else "") + self._as("arabic", counter)

    def spelled(self, text: str, depth: int = 0) -> str:
        """With `\\thesection` and `\\arabic{section}` written out."""

        def value(match: re.Match[str]) -> str:
            if match[4] and match[4] not in self.values and match[4] not in self.within.values():
                return match[0]
            return self.printed(match[4], depth) if match[4] else self._as(match[1], match[2] or match[3])

        return _PRINTED.sub(value, text)

    def _as(self, style: str, counter: str) -> str:
        value = self.values.get(counter, 0)
        if value is None or style == "arabic" or not 0 < value <= 26:
            return str(value)
        return chr(64 + value) if style.lower() == "alph" else _TENS[value // 10] + _UNITS[value % 10]
