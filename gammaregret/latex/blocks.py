"""What `\\begin` and `\\end` do, by the role of their environment."""

import re
from collections.abc import Sequence

from .counters import Counters
from .environments import Environments, Filter, Proof, Theorem, Verbatim, Wrapper
from .inputs import Inputs
from .macros import Macro, Macros
from .outline import ORDINARY, Draft, Outline, Passage
from .source import Span, key_values
from .stream import Stream
from .vocabulary import asserts, family

_KEYS = {"name", "note", "title", "label", "restate", "store", "continues"}
_NUMBER = re.compile(r"(?:^| )([A-Z]|[A-Z]?[\d.]*\d)$", re.I)


class Blocks:
    def __init__(self, stream: Stream, macros: Macros, counters: Counters, inputs: Inputs) -> None:
        self.stream, self.macros, self.counters, self.inputs = stream, macros, counters, inputs
        self.environments, self.outline = Environments(stream, counters), Outline(stream)
        self.restating: dict[str, Draft] = {}  # By the macro that prints the statement again.
        self._arguments: dict[str, list[str | Span]] = {}  # Those of each wrapper, for its end.
        self.first_piece = 0  # Of the stream's record, after the preamble.
        self.documents = 0  # A subfile has a document of its own.

    def begin(self, name: str) -> None:
        stream, outline = self.stream, self.outline
        role, sure = self.environments.role(name), self._is_sure()
        if name == "document":
            if self.stream.in_preamble:
                self.first_piece = len(stream.written)
                outline.forget()  # It was part of definitions that we do not know.
            self.stream.in_preamble = False
            self.documents += 1
        elif isinstance(role, Verbatim):
            self._skip(name, role)
        elif isinstance(role, Filter):
            if not self._has_end(name):
                return outline.begin(name, sure and self._is_written_out())
            self._expand(name, role.code)
            stream.sources[-1].shown = True
        elif name.rstrip("*") == "restatable":
            title, kind, macro = stream.group("["), stream.word(), stream.word()
            self._statement(name, self._theorem(kind) or Theorem(kind), title)
            self.restating[macro.lstrip("\\")] = outline.statements[-1]
        elif name == "theoremEnd":
            stream.group("[")
            self._statement(name, self._theorem(kind := stream.word()) or Theorem(kind), stream.group("["))
        elif name.startswith("rep") and not self._theorem(name) and (inner := self._theorem(name[3:])):
            again = rf"again \ref{{{stream.word()}}}"  # As the recipe \newreptheorem defines it.
            self._statement(name, Theorem(inner.kind, False, repeats=again), None)
        elif isinstance(role, Theorem):
            title = None if role.parameters else stream.group("[")
            if stream.follows(r"\[[^]]*\b(end|restate|normal|proof|category)\b"):  # Of proof-at-the-end.
                stream.group("[")
            self._statement(name, role, title)
        elif isinstance(role, Proof):
            stream.keep(" ")
            outline.begin(name, sure, Passage(stream.offset, stream.place, name=name))
            if role.title:
                self._expand(name, role.title)
        else:
            unusual = not ORDINARY.fullmatch(name)
            perhaps_verbatim = unusual and not role and self._has_end(name)
            outline.begin(name, sure and self._is_written_out() and not perhaps_verbatim)
            if name.lower() in ("appendix", "appendices"):
                self.counters.start_appendix()
            if isinstance(role, Wrapper):
                self._arguments[name] = self._expand(name, role.begin)
            else:
                options = stream.word("[") if unusual and stream.follows(r"\[[^]]*\blabel\s*=") else ""
                stream.keep(" ")
                if label := options and key_values(options).get("label"):
                    outline.label(label)

    def end(self, name: str) -> None:
        stream, role = self.stream, self.environments.role(name)
        if name == "document":
            return self._end_document()
        sure = self._is_sure() and self._is_written_out() and not isinstance(role, Wrapper)
        was_statement = self.outline.end(name, sure)
        if isinstance(role, Wrapper):
            self._expand(name, Macro(role.end), self._arguments.pop(name, []))
        else:
            stream.keep(" ")
            if was_statement:
                stream.written.pop()

    def _theorem(self, name: str) -> Theorem | None:
        return role if isinstance(role := self.environments.role(name), Theorem) else None

    def _is_sure(self) -> bool:
        return not (self.stream.unsure or self.stream.in_preamble)

    def _has_end(self, name: str) -> bool:
        end = f"\\end{{{name}}}"
        return any(source.text.find(end, source.position) >= 0 for source in self.stream.to_end_of_file())

    def _is_written_out(self) -> bool:
        """Macros may open and close environments in ways that we do not follow."""
        return self.stream.command.source.origin(self.stream.command.start)[0].path is not None

    def _expand(self, name: str, code: Macro, given: Sequence[str | Span] = ()) -> list[str | Span]:
        if f"{{{name}}}" in self.stream.expanding():
            return []
        arguments = [*given, *code.arguments(self.stream)]
        self.stream.insert(code.filled(arguments), f"{{{name}}}")
        return arguments

    def _head(
        self, theorem: Theorem, option: Span | None
    ) -> tuple[str, list[str], dict[str, str], list[str]]:
        """From its arguments: the title, those that may hold a number, the keys, and the labels."""
        options = Macro(theorem.options, theorem.parameters)
        arguments = [x.text if isinstance(x, Span) else "" for x in options.arguments(self.stream)]
        given = list(zip(theorem.parameters, arguments, strict=True))
        title = option.text if option else next((text for form, text in given if form[0] == "[" and text), "")
        required = [text for form, text in given if form[0] != "["]
        keys = key_values(title) if "=" in title else {}
        if keys.keys() & _KEYS or (theorem.options and keys):
            title = keys.get("name") or keys.get("note") or keys.get("title") or keys.get("frametitle", "")
        if not theorem.options:
            title = title or (self.stream.word("[") if theorem.parameters else "")
            return title, required, keys, [keys.get("label", "")]
        label = key_values(options.spelled(arguments)).get("label", "")
        in_label = key_values(theorem.options).get("label", "")
        titles = [x for n, (form, x) in enumerate(given, 1) if form[0] != "[" and f"#{n}" not in in_label]
        title = " ".join(next(filter(None, titles), title).split())
        return title, [], keys, [keys.get("label", ""), "" if label.endswith(":") else label]

    def _statement(self, name: str, theorem: Theorem, option: Span | None) -> None:
        stream = self.stream
        title, required, keys, labels = self._head(theorem, option)
        again = rf"again \ref{{{keys['continues']}}}" if "continues" in keys else self._borrowed_number(name)
        head = " ".join([theorem.repeats or again, *required, title]).strip()
        title = re.sub(r"\\label\s*\{[^{}]*\}", "", title).strip()
        stream.keep(" ")
        stream.written.pop()
        statement = Draft(theorem.kind, theorem.numbered, title or None, stream.place, stream.offset)
        statement.asserts = asserts(theorem.kind, name)
        statement.family = family(theorem.kind) or family(name)
        if typed := _NUMBER.search(required[0] if required else theorem.kind.partition(" ")[2]):
            statement.numbers, statement.typed = (typed[1].upper(),), True
        elif theorem.numbered:
            statement.numbers = self.counters.statement(theorem.counter, theorem.kind)
        self.outline.begin(name, self._is_sure(), statement)
        if self.stream.unsure:
            stream.note(f"this {theorem.kind} is listed, though it is under a test that only TeX can decide")
        for label in filter(None, dict.fromkeys(labels)):
            self.outline.label(label)
        if macro := keys.get("restate") or keys.get("store"):
            self.restating[macro] = statement
        if not head and not self._is_written_out():  # A wrapper's argument may say what it repeats.
            wrapped = (x.text for values in self._arguments.values() for x in values if isinstance(x, Span))
            head = " ".join(text for text in wrapped if "ref{" in text)
        if head:
            statement.titled = True
            stream.insert(["{", head, "}"]).aside = True

    def _borrowed_number(self, name: str) -> str:
        """`\\def\\thelemma{\\ref{a}}` makes the next lemma a copy of another."""
        for counter in f"the{name}", "thetheorem":
            if (number := self.macros.defined.get(counter)) and "ref{" in number.body:
                self.macros.set(counter, None)
                return number.body
        return ""

    def _skip(self, name: str, role: Verbatim) -> None:
        stream, file = self.stream, ""
        if name.startswith("filecontents"):
            stream.group("[")
            file = stream.word()
        content = stream.skip_past(rf"\\end\s*\{{{re.escape(name)}\}}", verbatim=True)
        if content is None and self._is_written_out():
            stream.refuse(f"\\begin{{{name}}} is never closed")
        if content and file:
            self.inputs.embedded[file] = content.raw
        if not role.hidden:
            stream.keep(" ")

    def _end_document(self) -> None:
        if self.stream.unsure:
            return
        self.documents -= 1
        for source in self.stream.to_end_of_file() if self.documents > 0 else self.stream.sources:
            source.position = len(source.text)
