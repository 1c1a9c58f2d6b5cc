"""`\\iffalse` and its kin. Where a test cannot be decided, both branches are read."""

import re
from dataclasses import dataclass

from .conditions import Conditions, negated
from .macros import Macros
from .source import COMMANDS, Source, Span
from .stream import Stream

BRANCHING = {"ifthenelse", "iftoggle", "nottoggle", "ifbool", "notbool", "ifdef", "ifundef", "ifstrequal"}
SETTERS = {
    **dict.fromkeys(["newboolean", "newbool", "newtoggle", "boolfalse", "togglefalse"], "false"),
    **dict.fromkeys(["booltrue", "toggletrue"], "true"),
    **dict.fromkeys(["setboolean", "setbool", "settoggle"], ""),
}
_COUNTING = {"setcounter", "stepcounter", "refstepcounter", "addtocounter", "numberwithin", "counterwithin"}
_BRACE = re.compile(r"\s*\{")


@dataclass(frozen=True)
class _Open:
    holds: bool | None
    style: bool


class Conditionals:
    def __init__(self, stream: Stream, macros: Macros) -> None:
        self.stream, self.macros = stream, macros
        self.known = Conditions(stream, macros)
        self._open: list[_Open] = []
        self._undecided = 0
        self._endless: set[Source] = set()  # The files in which a search for \fi has failed.

    @property
    def unsure(self) -> bool:
        """Whether TeX may skip the current command."""
        self._leave_packages()
        return self._undecided > 0 or self.stream.command.source.unsure

    def handles(self, name: str) -> bool:
        return (
            (name.startswith("if") and name != "iff" and name not in self.macros.defined)
            or name in ("else", "fi", "repeat", "unless", "newif", "newcount")
            or "\\" + name in self.known.counters.values
            or name in SETTERS
            or name in _COUNTING
            or name in BRANCHING
            or (name.endswith("true") and name[:-4] in self.known.switches)
            or (name.endswith("false") and name[:-5] in self.known.switches)
        )

    def read(self, name: str) -> None:
        stream, counters = self.stream, self.known.counters
        self._leave_packages()
        if name == "unless" and (match := stream.take(r"\\(if[A-Za-z@]*)")):
            self._enter(negated(self.known.tex_test(match[1])))
        elif name == "newif" and (match := stream.take(r"\{?\\if([A-Za-z@]+)\}?")):
            self.known.switches[match[1]] = False
        elif name in SETTERS:
            switch = stream.word()
            self.set(switch, {"true": True, "false": False}.get(SETTERS[name] or stream.word().lower()))
        elif name == "newcount" and (match := stream.take(r"\\[A-Za-z]+(?!@)\b")):
            counters.values[match[0]] = 0
        elif "\\" + name in counters.values:
            match = stream.take(r"=\s*(\d{1,10})")  # After any other use we no longer know its value.
            counters.values["\\" + name] = int(match[1]) if match and not self.unsure else None
            stream.keep()
        elif name in _COUNTING:
            self._count(name)
        elif name in BRANCHING:
            self.choose(self.known.latex_test(name))
        elif name == "else" and self._open and self._open[-1].holds:
            self._skip(("\\fi",))
            self._close()
        elif name in ("fi", "repeat") and self._open and (name == "fi" or self._open[-1].holds is None):
            self._close()
        elif self._opens(name, stream.command.source, stream.command.end):
            self._enter(self.known.tex_test(name))
        elif match := re.fullmatch("(.+)(true|false)", name):
            self.set(match[1], match[2] == "true")
        elif name != "else":
            stream.keep()

    def _count(self, name: str) -> None:
        counters, counter = self.known.counters, self.stream.word()
        value = "1" if "step" in name else self.known.spelled(self.stream.word())
        number = int(value) if re.fullmatch(r"-?\d{1,10}", value) and not self.unsure else None
        self.stream.keep()
        if name.endswith("within"):
            counters.within[counter] = value
        elif name == "setcounter":
            counters.values[counter] = number
        else:
            counters.step(counter, number)

    def set(self, switch: str, value: bool | None) -> None:
        source = self.stream.command.source
        unsure = self.unsure or (source.style and source.group_end() is not None)
        self.known.switches[switch] = None if unsure and self.known.switches.get(switch) != value else value

    def choose(self, holds: bool | None) -> None:
        """Reads one of the two arguments that follow, or both."""
        yes, no = self.stream.argument() or "", self.stream.argument() or ""
        parts: list[str | Span] = [yes, " ", no] if holds is None else [yes if holds else no]
        self.stream.insert(parts, unsure=holds is None).shown = self.stream.command.source.shown

    def _opens(self, name: str, source: Source, end: int) -> bool:
        """Whether a `\\fi` belongs to it. Packages' tests without one, such as `\\ifblank`, take braces."""
        if not name.startswith("if") or name == "iff" or name in BRANCHING or name in self.macros.defined:
            return False
        known = name[2:] in self.known.switches or name in ("if", "ifx", "ifmmode")
        return known or not (_BRACE.match(source.text, end) or name.startswith(("ifdefe", "ifdefs", "ifcsd")))

    def _enter(self, holds: bool | None) -> None:
        if holds is False and self._skip(("\\else", "\\fi")) != "\\else":
            return
        self._open.append(_Open(holds, self.stream.command.source.style))
        self._undecided += holds is None

    def _leave_packages(self) -> None:
        """Packages play tricks that look like a test with no end."""
        while self._open and self._open[-1].style and not self.stream.command.source.style:
            self._close()

    def _close(self) -> None:
        self._undecided -= self._open.pop().holds is None

    def _skip(self, ends: tuple[str, ...]) -> str | None:
        depth, starts = 0, {source: source.position for source in self.stream.to_end_of_file()}
        for source in (source for source in starts if source not in self._endless):
            while match := COMMANDS.search(source.text, source.position):
                token, source.position = source.token(match.start())
                if depth == 0 and token in ends:
                    return token
                alias = self.macros.defined.get(token[1:])
                if alias and alias.body == "\\fi" and depth == 0:
                    return "\\fi"
                depth += self._opens(token[1:], source, source.position) - (token == "\\fi")
            source.position = len(source.text)
        if self.stream.command.source.path and not self.stream.command.source.style:
            self.stream.refuse(f"{self.stream.command.raw} is never closed by \\fi")
        for source, start in starts.items():  # We misread a macro or a package, which must hide nothing.
            source.position = start
        self._endless.add(source)
        if not source.style:
            self.stream.note("this macro starts to skip text, but no \\fi ends that, so the text is read")
        return None
