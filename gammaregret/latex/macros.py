"""The paper's own macros. Only those are expanded that may hold, cite or hide a statement."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from .source import Source, Span, commands_in, key_values
from .stream import DEEPEST, Stream
from .vocabulary import PROOF

LATEX_DEFINERS = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "newrobustcmd"}
LATEX_DEFINERS |= {"renewrobustcmd", "newcommandx", "renewcommandx"}
XPARSE_DEFINERS = {f"{x}DocumentCommand" for x in ("New", "Renew", "Provide", "Declare", "NewExpandable")}
TEX_DEFINERS = {"def", "gdef", "edef", "xdef"}
DEFINERS = LATEX_DEFINERS | XPARSE_DEFINERS | TEX_DEFINERS
NOTATION_DEFINERS = {"DeclareMathOperator", "DeclarePairedDelimiter", "newglossaryentry"}
BODY = "\\BODY"  # The parameter that is an environment's content.
_SAYS_PROOF = re.compile(rf"(?<![\\\w]){PROOF}")


@dataclass(frozen=True)
class Macro:
    """A parameter is "{" if required, "*", "[" and its default, or the command that ends it."""

    body: str
    parameters: tuple[str, ...] = ()

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(commands_in(self.body))

    @cached_property
    def drops_an_argument(self) -> bool:
        return any(f"#{n}" not in self.body for n, form in enumerate(self.parameters, 1) if form[0] in "{\\")

    @cached_property
    def opens_a_proof(self) -> bool:
        """Whether it prints a title, which is "Proof" by default, and opens no environment."""
        titled = len(self.parameters) == 1 and _SAYS_PROOF.match(self.parameters[0], 1)
        return bool(titled) and "begin" not in self.commands

    def arguments(self, stream: Stream) -> list[str | Span]:
        return [_argument(stream, form) for form in self.parameters]

    def filled(self, arguments: Sequence[str | Span]) -> list[str | Span]:
        values = {"##": "#"} | {f"#{n}": argument for n, argument in enumerate(arguments, 1)}
        # The blank keeps `\bf#1` from running into one name.
        body = re.sub(r"(\\[A-Za-z]+)(?=#\d)", r"\1 ", self.body)
        return [values.get(part, part) for part in re.split(r"(#[#1-9])", body)]

    def spelled(self, arguments: Sequence[str]) -> str:
        return "".join(map(str, self.filled(arguments)))


History = dict[str, list[tuple[int, Macro | None]]]  # Each meaning of a name, from where in the text.


def _argument(stream: Stream, form: str) -> str | Span:
    if form == "{":
        return stream.argument() or ""
    if form == "*":
        return "*" if stream.take(r"\*") else ""
    if form[0] == "[":
        return stream.group("[") or form[1:]
    return stream.skip_past(re.escape(form) + ("(?![A-Za-z])" if form[-1].isalpha() else "")) or ""


def latex_parameters(stream: Stream) -> tuple[str, ...]:
    """From the `[2][default]` of a definition."""
    count, default = stream.word("["), stream.group("[")
    required = ("{",) * (int(count) if re.fullmatch("[0-9]", count) else 0)
    return ("[" + default.text, *required[1:]) if default else required


def xparse_parameters(stream: Stream) -> tuple[str, ...] | None:
    processor = r">\s*\{(?:[^{}]|\{[^{}]*\})*\}"
    forms = re.findall(r"O\s*\{[^{}]*\}|[^\s+!]", re.sub(processor, "", stream.word()))
    known = {"m": "{", "o": "[", "s": "*", "b": BODY}
    if any(form not in known and len(form) == 1 for form in forms):
        return None
    return tuple(known.get(form) or "[" + form[form.index("{") + 1 : -1] for form in forms)


def _tex_parameters(stream: Stream) -> tuple[str, ...] | None:
    match = stream.take(r"(?:\\.|%.*|[^{}\\%]){0,300}")
    before, *endings = re.split(r"#\d", re.sub(r"%.*|\s", "", match[0]) if match else "")
    if before or not all(re.fullmatch(r"(\\[A-Za-z]+|\\.)?", ending) for ending in endings):
        return None
    return tuple(ending or "{" for ending in endings)


# Authors' notes to each other, and text that they strike out, are no part of a paper even where they print.
_NOTES = ["todo", "fixme", "fxnote", "fxwarning", "fxerror", "fxfatal", "pdfcomment", "deleted", "sout"]
_FROM_PACKAGES: dict[str, Macro | None] = {
    **dict.fromkeys(_NOTES, Macro("", ("[", "{"))),
    "replaced": Macro("#2", ("[", "{", "{")),
    "subfix": Macro("#1", ("{",)),
}


class Macros:
    def __init__(self, stream: Stream, structural: Callable[[str], bool]) -> None:
        self.stream, self.structural = stream, structural
        self.defined = dict(_FROM_PACKAGES)  # None where the definition is beyond us.
        self.history: History = {name: [(-1, macro)] for name, macro in self.defined.items()}
        self._citing: set[str] = set()  # Those that are beyond us and cite, as one that walks a list does.
        self._local: list[tuple[Source, int, str, Macro | None]] = []  # What to restore, after where.
        self._effects: dict[str, frozenset[str]] = {}

    def define(self, definer: str) -> None:
        stream = self.stream
        source, start, _ = stream.command
        everywhere = definer in ("gdef", "xdef") or "\\global" in source.text[max(start - 20, 0) : start]
        stream.take(r"\*")
        name = stream.code().strip()[1:]
        if name == "csname":
            match = stream.take(r"([^{}]{0,200}?)\\endcsname")
            name = match[1].strip() if match else ""
        if definer in LATEX_DEFINERS:
            parameters: tuple[str, ...] | None = latex_parameters(stream)
        else:
            parameters = (_tex_parameters if definer in TEX_DEFINERS else xparse_parameters)(stream)
        body = stream.argument()
        stream.keep()
        macro = Macro(body.text, parameters) if body and parameters is not None else None
        if body and not macro and re.search(r"ref\s*\{[^{}]*#", body.text):
            self._citing.add(name)
        if name in self.defined and definer.lower().startswith("provide"):
            return
        if macro and definer in ("edef", "xdef") and re.search("(?i)curr(ent)?file", macro.body):
            macro = Macro(self.spelled(macro.body))
        source, old = stream.sources[-1], self.defined.get(name)
        matters = (macro and macro.drops_an_argument) or (old and not source.style)
        if matters and not everywhere and (end := source.group_end()) is not None:
            self._local.append((source, end, name, old))
        if name in self.defined and stream.unsure and macro != self.defined[name]:
            if macro and macro.drops_an_argument:
                return  # In doubt, text is read rather than hidden.
            if macro and not macro.commands and not macro.parameters:
                macro = None  # A switch whose value is unknown.
        self.set(name, macro)

    def define_notation(self, definer: str) -> None:
        """An operator, a pair of brackets, or a symbol of a glossary, which `\\gls` prints."""
        stream = self.stream
        stream.take(r"\*")
        name, first = stream.code().strip(), stream.code()
        if definer == "DeclareMathOperator":
            self.set(name[1:], Macro(rf"\operatorname{{{first}}}"))
        elif definer == "DeclarePairedDelimiter":
            self.set(name[1:], Macro(rf"\left{first} #3 \right{stream.code()}", ("*", "[", "{")))
        elif symbol := (keys := key_values(first)).get("text") or keys.get("symbol") or keys.get("name"):
            self.history[f"gls {name}"] = [(-1, Macro(symbol))]
        stream.keep()

    def leave_groups(self) -> None:
        """Undoes the definitions whose group has ended."""
        while self._local and (last := self._local[-1]):
            if last[0].reached < last[1] and last[0] in self.stream.sources:
                return
            self.set(*self._local.pop()[2:])

    def set(self, name: str, macro: Macro | None) -> None:
        self.defined[name] = macro
        self.history.setdefault(name, []).append((self.stream.offset, macro))
        self._effects.clear()

    def effects(self, name: str, depth: int = 0) -> frozenset[str]:
        """The structural commands that a macro leads to. One that drops an argument counts as an `\\if`."""
        macro = self.defined.get(name)
        if macro is None and name in self._citing:
            return frozenset({"list"})
        if macro is None or depth > DEEPEST:
            return frozenset()
        if "@" in name and not macro.commands & {"newtheorem", "declaretheorem", "ref", "cref", "Cref"}:
            return frozenset()  # The inner workings of a package.
        if name not in self._effects:
            self._effects[name] = frozenset()  # For a macro that calls itself.
            found = set(filter(self.structural, macro.commands))
            found |= {"if"} if macro.drops_an_argument else set()
            found |= {"proof"} if macro.opens_a_proof or _SAYS_PROOF.search(macro.body) else set()
            found |= {"fi"} if macro.commands == {"fi"} else set()
            inner = [self.effects(command, depth + 1) for command in macro.commands]
            self._effects[name] = frozenset(found.union(*inner))
        return self._effects[name]

    def matters(self, text: str) -> bool:
        """Whether it leads to more than tests."""
        names = (name for name in commands_in(text) if not name.startswith("if"))
        return any(self.structural(name) or not self._only_chooses(name) for name in names)

    def _only_chooses(self, name: str) -> bool:
        return all(effect.startswith("if") for effect in self.effects(name))

    def expand(self, name: str) -> None:
        macro = self.defined[name]
        if macro is None or name in self.stream.expanding():
            return self.stream.keep()
        if name in macro.commands and self._only_chooses(name):
            return self.stream.keep()  # A loop. Its own name may end its list, and takes no argument there.
        arguments = macro.arguments(self.stream)
        if any(form[0] == "\\" and not x for form, x in zip(macro.parameters, arguments, strict=True)):
            self.set(name, None)  # Its end is missing, and to look for it at each call would take long.
        if macro.commands & self._citing and macro.parameters:
            macro = Macro(rf"\cref{{#{len(macro.parameters)}}}")
        inside = {inner for value in arguments if isinstance(value, Span) for inner in commands_in(value.raw)}
        plain = all(self._only_chooses(inner) and not self.structural(inner) for inner in inside)
        if plain and "#" in macro.body and self._only_chooses(name):
            return self.stream.keep(" ")  # Notation, whose choice cannot matter. It is too common to expand.
        self.stream.insert(macro.filled(arguments), name).shown = not macro.body.strip()

    def spelled(self, text: str) -> str:
        """A path, a label or a number, with the macros in it written out."""

        def value(match: re.Match[str]) -> str:
            macro, groups = self.defined.get(match[1]), re.findall(r"\{[^{}]*\}", match[2])
            if macro is None:
                return self._file_names().get(match[1], match[0][: -len(match[2]) or None]) + match[2]
            if {*macro.parameters} - {"{"} or len(groups) < (count := len(macro.parameters)):
                return match[0]
            return macro.spelled([x[1:-1] for x in groups[:count]]) + "".join(groups[count:]).removeprefix(
                "{}"
            )

        for _ in range(8):
            if "\\" not in text or len(text) > 1000:
                break
            text = re.sub(r"\\([A-Za-z@]+)\s*((?:\{[^{}]*\})*)", value, text)
        return text.strip()

    def _file_names(self) -> dict[str, str]:
        """The macros of LaTeX and of the package currfile for the file that is being read."""
        file = self.stream.command.source.file
        folder, name = posixpath.split(file)
        return {
            "jobname": posixpath.splitext(self.stream.sources[0].file)[0],
            "currfiledir": posixpath.join(folder, ""),
            "currfilepath": file,
            "currfilename": name,
            "currfilebase": posixpath.splitext(name)[0],
            "CurrentFilePath": folder or ".",
        }
