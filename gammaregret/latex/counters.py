"""LaTeX's counters, so that "Theorem 2.1" can be found and `\\ifnum` decided."""

import re

from .macros import Macros
from .stream import Stream

_COUNTING = {"setcounter", "stepcounter", "refstepcounter", "addtocounter", "numberwithin", "counterwithin"}
_PRINTED = re.compile(
    r"\\@?(arabic|[Aa]lph|[Rr]oman)\s*(?:\{?\s*\\c@(\w+)\s*\}?|\{(\w+)\})|\\the([A-Za-z]+)\s*"
    r"|\\value\{(\w+)\}|\\[A-Za-z]+"
)
_TENS, _UNITS = ["", "X", "XX", "XXX"], ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]


class Counters:
    def __init__(self, stream: Stream, macros: Macros) -> None:
        self.stream, self.macros = stream, macros
        self.values: dict[str, int | None] = {}  # None where only TeX knows. A register has its backslash.
        self.within = {"subsection": "section", "subsubsection": "subsection"}
        self.lettered = ""  # The counter of the appendices.

    def handles(self, name: str) -> bool:
        return name in _COUNTING or name == "newcount" or "\\" + name in self.values

    def read(self, name: str) -> None:
        stream = self.stream
        if name in _COUNTING:
            counter, value = stream.word(), "1" if "step" in name else self.spelled(stream.word())
            number = None if stream.unsure else whole_number(value)
            if name.endswith("within"):
                self.within[counter] = value
            elif name == "setcounter":
                self.values[counter] = number
            else:
                self.step(counter, number)
        elif name != "newcount":
            match = stream.take(r"=\s*(\d{1,10})")  # After any other use we no longer know its value.
            self.values["\\" + name] = int(match[1]) if match and not stream.unsure else None
        elif match := stream.take(r"\\[A-Za-z]+(?!@)\b"):
            self.values[match[0]] = 0
        stream.keep()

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
        if own and "\\" not in (number := re.sub(r"[{}\s]", "", self._with_numbers(own.body, depth + 1))):
            return number
        outer = self.within.get(counter)
        return (f"{self.printed(outer, depth + 1)}." if outer else "") + self._as("arabic", counter)

    def spelled(self, text: str) -> str:
        """With macros, and numbers such as `\\thesection` and `\\value{n}`, written out."""
        return self._with_numbers(self.macros.spelled(text), 0)

    def _with_numbers(self, text: str, depth: int) -> str:
        def value(match: re.Match[str]) -> str:
            if match[1]:
                return self._as(match[1], match[2] or match[3])
            if match[4] in self.values or match[4] in self.within.values():
                return self.printed(match[4], depth)
            return match[0] if (known := self.values.get(match[5] or match[0])) is None else str(known)

        return _PRINTED.sub(value, text)

    def _as(self, style: str, counter: str) -> str:
        value = self.values.get(counter, 0)
        if value is None or style == "arabic" or not 0 < value <= 26:
            return str(value)
        return chr(64 + value) if style.lower() == "alph" else _TENS[value // 10] + _UNITS[value % 10]


def whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?\d{1,10}", text) else None
