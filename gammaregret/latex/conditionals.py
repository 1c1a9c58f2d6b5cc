"""`\\iffalse` and its kin. Where only TeX can decide a test, its value is None and both branches are read."""

import re

from .counters import Counters, whole_number
from .macros import Macros
from .source import COMMANDS, NAME, Source, Span
from .stream import Branch, Stream

_BRANCHING = {"ifthenelse", "iftoggle", "nottoggle", "ifbool", "notbool", "ifdef", "ifundef", "ifstrequal"}
_SETTERS = {
    **dict.fromkeys(["newboolean", "newbool", "newtoggle", "boolfalse", "togglefalse"], "false"),
    **dict.fromkeys(["booltrue", "toggletrue"], "true"),
    **dict.fromkeys(["setboolean", "setbool", "settoggle"], ""),
}
_OTHERS = {"else", "fi", "repeat", "unless", "newif", *_BRANCHING, *_SETTERS}
_BRACE = re.compile(r"\s*\{")
_TOKEN = r"(\\[A-Za-z@]+|\\.|[^\s\\])"
_NUMBER = r"(\\value\{\w+\}|\\[A-Za-z@]+|-?\d+)"


class Conditionals:
    def __init__(self, stream: Stream, macros: Macros, counters: Counters) -> None:
        self.stream, self.macros, self.spelled = stream, macros, counters.spelled
        self.switches: dict[str, bool | None] = {"true": True, "false": False}
        self._endless: set[Source] = set()  # The files in which a search for \fi has failed.

    def handles(self, name: str) -> bool:
        sets = name.endswith(("true", "false")) and re.sub("(true|false)$", "", name) in self.switches
        return sets or name in _OTHERS or self._is_test(name)

    def _is_test(self, name: str) -> bool:
        return name.startswith("if") and name != "iff" and name not in self.macros.defined

    def read(self, name: str) -> None:
        stream, branch = self.stream, self.stream.branch
        if name == "unless" and (match := stream.take(r"\\(if[A-Za-z@]*)")):
            self._enter(_negated(self._tex_test(match[1])))
        elif name == "newif" and (match := stream.take(r"\{?\\if([A-Za-z@]+)\}?")):
            self.switches[match[1]] = False
        elif name in _SETTERS:
            self.set(
                stream.word(), {"true": True, "false": False}.get(_SETTERS[name] or stream.word().lower())
            )
        elif name in _BRANCHING:
            self.choose(self._latex_test(name, stream.code().strip()))
        elif name == "else" and branch and branch.holds:
            self._skip("fi")
            stream.branches.pop()
        elif branch and (name == "fi" or (name == "repeat" and branch.holds is None)):
            stream.branches.pop()
        elif self._opens(name, stream.command.source, stream.command.end):
            self._enter(self._tex_test(name))
        elif match := re.fullmatch("(.+)(true|false)", name):
            self.set(match[1], match[2] == "true")
        elif name != "else":
            stream.keep()

    def set(self, switch: str, value: bool | None) -> None:
        source = self.stream.command.source
        unsure = self.stream.unsure or (source.style and source.group_end() is not None)
        self.switches[switch] = None if unsure and self.switches.get(switch) != value else value

    def choose(self, holds: bool | None) -> None:
        """Reads one of the two arguments that follow, or both."""
        yes, no = self.stream.argument() or "", self.stream.argument() or ""
        parts: list[str | Span] = [yes, " ", no] if holds is None else [yes if holds else no]
        self.stream.insert(parts, unsure=holds is None).shown = self.stream.command.source.shown

    def _opens(self, name: str, source: Source, end: int) -> bool:
        """Whether a `\\fi` belongs to it. Packages' tests without one, such as `\\ifblank`, take braces."""
        if not self._is_test(name) or name in _BRANCHING:
            return False
        known = name[2:] in self.switches or name in ("if", "ifx", "ifmmode")
        return known or not (_BRACE.match(source.text, end) or name.startswith(("ifdefe", "ifdefs", "ifcsd")))

    def _enter(self, holds: bool | None) -> None:
        if holds is not False or self._skip("else", "fi") == "else":
            unsure = holds is None or any(outer.unsure for outer in self.stream.branches[-1:])
            self.stream.branches.append(Branch(holds, unsure, self.stream.command.source.style))

    def _skip(self, *ends: str) -> str | None:
        depth, starts = 0, {source: source.position for source in self.stream.to_end_of_file()}
        for source in (source for source in starts if source not in self._endless):
            for match in COMMANDS.finditer(source.text, source.position):
                name, source.position = match[1] or "", match.end()
                alias = self.macros.defined.get(name)
                if depth == 0 and (name in ends or (alias and alias.body == "\\fi")):
                    return name
                depth += self._opens(name, source, source.position) - (name == "fi")
            source.position = len(source.text)
        if self.stream.command.source.path and not self.stream.command.source.style:
            self.stream.refuse(f"{self.stream.command.raw} is never closed by \\fi")
        for source, start in starts.items():  # We misread a macro or a package, which must hide nothing.
            source.position = start
        self._endless.add(source)
        if not source.style:
            self.stream.note("this macro starts to skip text, but no \\fi ends that, so the text is read")
        return None

    def _tex_test(self, name: str) -> bool | None:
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
            if name == "ifx":
                return self._same(*match.groups())
            first, second = map(spelled, match.groups())
            return first == second if len(first) == len(second) == 1 else None
        return self.switches.get(name[2:])

    def _latex_test(self, name: str, test: str) -> bool | None:
        if name == "ifstrequal":
            return test == self.stream.word()
        if name != "ifthenelse":
            holds = self._is_defined(test[1:]) if name.endswith("def") else self.switches.get(test)
            return _negated(holds) if name.startswith(("not", "ifun")) else holds
        if match := re.fullmatch(r"(\\not|\\NOT)?\s*\\boolean\s*\{([^{}]*)\}", test):
            return self._latex_test("notbool" if match[1] else "ifbool", match[2])
        if match := re.fullmatch(r"\\isundefined\s*\{(\\\w+)\}", test):
            return self._latex_test("ifundef", match[1])
        if match := re.fullmatch(r"\\equal\s*\{([^{}]*)\}\s*\{([^{}]*)\}", test):
            first, second = map(self.macros.spelled, match.groups())
            return None if "\\" in first + second else first == second
        match = re.fullmatch(r"(\S+?)\s*([<=>])\s*(\S+)", self.spelled(test)[:100])
        return _compared(*match.groups()) if match else None

    def _same(self, first: str, second: str) -> bool | None:
        if first[0] != "\\" and second[0] != "\\":
            return first == second
        for one, other in (first, second), (second, first):
            if re.fullmatch(r"\\@?undefined", other, re.I):
                return _negated(self._is_defined(one[1:]))
        meanings = [self.macros.defined.get(token[1:]) for token in (first, second)]
        return None if None in meanings else meanings[0] == meanings[1]

    def _is_defined(self, name: str) -> bool | None:
        """A preamble asks about packages' commands, which we cannot see; the text asks about its own."""
        if name in self.macros.defined or (name.startswith("if") and name[2:] in self.switches):
            return True
        return None if self.stream.in_preamble or self.stream.command.source.style else False


def _negated(holds: bool | None) -> bool | None:
    return None if holds is None else not holds


def _compared(first: str, relation: str, second: str) -> bool | None:
    a, b = whole_number(first), whole_number(second)
    return None if a is None or b is None else {"=": a == b, "<": a < b, ">": a > b}[relation]
