"""Reads a paper once from its first line to its last, and hands each command to the part that knows it."""

import re
from pathlib import Path

from .blocks import Blocks
from .conditionals import Conditionals
from .counters import Counters
from .environments import DECLARERS
from .inputs import FILE_COMMANDS, OPTION_COMMANDS, Inputs
from .loops import LOOPS, unroll
from .macros import DEFINERS, NOTATION_DEFINERS, Macro, Macros
from .manuscript import Extent, Manuscript, Statement
from .outline import END_OF_PROOF, Draft, Passage
from .proofs import find_proofs
from .source import INLINE_VERBATIM, NAME
from .stream import Handler, Stream
from .transcript import Transcript

_LEVELS = {"part": -1, "chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3}
_LEVELS |= {"paragraph": 4, "subparagraph": 5}
_BACK_MATTER = {"appendix", "appendices", "bibliography", "printbibliography"}
_PROOF_ENDS = {"endproof", "qed", "QED", "Halmos", "BlackBox"}
_OFTEN_NOTATION = {"part": None, "uses": ("{",), "proves": ("{",)}  # With the parameters that are not.
_REFERENCE = re.compile(r"(?!href$)[A-Za-z]*ref(range)?")


def read_paper(main: Path) -> Manuscript:
    """The statements of the paper whose main file this is. A fault in the paper raises `InputError`."""
    reader = _Reader(Path(main))
    outline = reader.outline
    reader.stream.read(reader.handler)
    outline.close_all()
    statements = tuple(_statement(draft, *found) for draft, found in find_proofs(outline).items())
    nothing = f"{Path(main).name}: no theorem, lemma or other statement was found; is this the main file?"
    notes = tuple(dict.fromkeys(reader.stream.notes + ([] if statements else [nothing])))
    transcript = Transcript(reader.stream, reader.macros.history, reader.blocks.first_piece)
    proofs = tuple(Extent(each.start, each.end, each.place) for each in outline.proofs)
    return Manuscript(
        statements,
        notes,
        tuple(reader.inputs.files.values()),
        tuple(outline.labels),
        {label: at for label, (at, _) in outline.labels.items()},
        transcript,
        proofs,
    )


def _statement(x: Draft, passages: tuple[Passage, ...], uses: tuple[str, ...]) -> Statement:
    labels, parts, proofs = (
        tuple(x.labels),
        tuple(x.parts),
        tuple(dict.fromkeys(each.place for each in passages)),
    )
    whole: list[Draft | Passage] = [x, *passages]
    extents = tuple(Extent(each.start, each.end, each.place) for each in whole)
    return Statement(
        labels, parts, x.kind, x.title, *x.place, x.text, x.numbered, uses, proofs, x.asserts, extents
    )


class _Reader:
    def __init__(self, main: Path) -> None:
        self.stream = Stream()
        self.macros = Macros(self.stream, self._is_structural)
        self.counters = Counters(self.stream, self.macros)
        self.conditionals = Conditionals(self.stream, self.macros, self.counters)
        self.inputs = Inputs(main, self.stream, self.macros, self.conditionals)
        self.blocks = Blocks(self.stream, self.macros, self.counters, self.inputs)
        self.outline = self.blocks.outline
        # These keep their meaning, however a class defines them.
        self.declaring: dict[str, Handler] = {
            **dict.fromkeys(DEFINERS, self.macros.define),
            **dict.fromkeys(NOTATION_DEFINERS, self.macros.define_notation),
            **dict.fromkeys(DECLARERS, self.blocks.environments.declare),
            **dict.fromkeys(FILE_COMMANDS, self.inputs.read),
            **dict.fromkeys(INLINE_VERBATIM | {"string", "detokenize"}, self._quoted),
            **dict.fromkeys(["@ifundefined", "@ifpackageloaded"], self._perhaps),
            **dict.fromkeys(["MakeShortVerb", "DefineShortVerb", "lstMakeShortInline"], self._short_verbatim),
            **dict.fromkeys(OPTION_COMMANDS, self.inputs.option),
            "documentclass": self._class,
            "let": self._let,
        }
        self.writing: dict[str, Handler] = {
            **dict.fromkeys([*_LEVELS, *_BACK_MATTER], self._heading),
            **dict.fromkeys(["ref", "cref", "Cref", "eqref", "autoref", "hyperref"], self._reference),
            **dict.fromkeys(["uses", "proves"], self._blueprint),
            **dict.fromkeys(_PROOF_ENDS, lambda _: self.stream.keep(END_OF_PROOF)),
            **dict.fromkeys(["label", "thlabel", "zlabel"], self._label),
            **dict.fromkeys("[]", self._display),
            **dict.fromkeys(LOOPS, lambda name: unroll(name, self.stream, self.macros)),
            "proof": self._bare_proof,
            "catcode": self._catcode,
            "begin": lambda _: self.blocks.begin(self.macros.spelled(self.stream.word())),
            "end": lambda _: self.blocks.end(self.macros.spelled(self.stream.word())),
        }

    def handler(self, name: str) -> Handler | None:
        self.macros.leave_groups()
        if name in self.declaring and not (name in ("import", "include") and self.macros.defined.get(name)):
            return self.declaring[name]
        if self.conditionals.handles(name):
            return self.conditionals.read
        if self.counters.handles(name):
            return self.counters.read
        style = self.stream.sources[-1].style
        own = self.macros.defined.get(name)
        notation = own and _OFTEN_NOTATION.get(name, own.parameters) != own.parameters
        if name in self.writing and not notation:
            return None if style else self.writing[name]
        if name in self.blocks.restating or name == "getkeytheorem":
            return self._restate
        if own and own.opens_a_proof and not style:
            return self._bare_proof
        if own:
            return self.macros.expand if self.macros.effects(name) else None
        return self._reference if not style and "ref" in name and _REFERENCE.fullmatch(name) else None

    def _is_structural(self, name: str) -> bool:
        if name in ("ifmmode", "else", "fi", "[", "]", "catcode") or name in LOOPS:
            return False
        return (
            name in self.writing
            or name in DECLARERS
            or name in FILE_COMMANDS
            or self.conditionals.handles(name)
            or self.counters.handles(name)
            or (name not in self.macros.defined and bool(_REFERENCE.fullmatch(name)))
        )

    def _class(self, name: str) -> None:
        if not self.blocks.documents:
            self.stream.in_preamble = True
            self.inputs.read(name)
        elif self.outline.is_open_in(self.stream.place.file):  # A listing that shows a whole document.
            self.stream.skip_past(r"\\end\s*\{document\}(?=\s*\\end\b)")
        elif self.stream.skip_past(r"\\begin\s*\{document\}"):
            self.blocks.documents += 1

    def _let(self, _: str) -> None:
        stream = self.stream
        target = stream.take(rf"\\csname[^{{}}]{{0,200}}?\\endcsname|{NAME}")
        stream.take("=")
        meaning = stream.take(NAME)
        stream.keep()
        if not (target and target[1] and meaning):
            return
        new, old = target[1], meaning[1]
        self.blocks.environments.copy(new, old)
        if new.startswith("if") and old.startswith("if"):
            self.conditionals.set(new[2:], self.conditionals.switches.get(old[2:]))
        elif old == "@gobble":
            self.macros.set(new, Macro("", ("{",)))
        elif old in self.macros.defined and old not in self.writing:
            self.macros.set(new, self.macros.defined[old])
        else:
            self.macros.set(new, Macro(meaning[0]))

    def _perhaps(self, _: str) -> None:
        self.stream.group()
        self.conditionals.choose(None)

    def _catcode(self, _: str) -> None:
        if self.stream.take(r"`\\[%\\{}]"):
            self.stream.note(
                "this change of a character's meaning is not followed, so what follows may be misread"
            )
        self.stream.keep()

    def _quoted(self, name: str) -> None:
        source = self.stream.command.source
        if name in INLINE_VERBATIM:
            self.stream.advance(source, source.after_verbatim(name, source.position))
        elif not self.stream.take(NAME):
            self.stream.group("{" if name == "detokenize" else "\0")
        self.stream.keep(" ")

    def _short_verbatim(self, _: str) -> None:
        if match := self.stream.take(r"\*?(?:\[[^]\n]*\])?\{?\\?([|\"!+@])\}?"):
            self.stream.quote_with(match[1])

    def _label(self, _: str) -> None:
        self.stream.group("[")
        label = self.macros.spelled(self.stream.word())
        if label and self.outline.label(label):
            self.stream.command.source.show()
        else:
            self.stream.keep()

    def _reference(self, name: str) -> None:
        stream = self.stream
        stream.take(r"\*")
        option = stream.word("[")
        cited = self.macros.spelled(option if name == "hyperref" else stream.word())
        last = self.macros.spelled(stream.word()) if name.endswith("range") else ""
        whole = name in ("ref", "eqref", "hyperref")
        self.outline.refer([cited] if whole else [label.strip() for label in cited.split(",")])
        if last:
            stream.keep("--")
            self.outline.refer([last])

    def _blueprint(self, name: str) -> None:
        """The `\\uses` and `\\proves` of a Lean blueprint."""
        if name == "uses":
            self.outline.uses.add(self.stream.offset)
        else:
            self.outline.proves.append(self.stream.offset)
        self._reference(name)

    def _heading(self, name: str) -> None:
        stream, counters = self.stream, self.counters
        starred = stream.take(r"\*")
        stream.keep(" ")
        heading = Passage(stream.offset, stream.place, level=_LEVELS.get(name, -1))
        if name in _LEVELS:
            heading.name, heading.number = name, "" if starred else counters.heading(name)
        elif name.startswith("appendi"):
            counters.start_appendix()
        self.outline.headings.append(heading)

    def _bare_proof(self, _: str) -> None:
        self.stream.keep(" ")
        self.outline.proofs.append(Passage(self.stream.offset, self.stream.place))

    def _display(self, name: str) -> None:
        self.stream.keep(" ")
        if name == "[":
            self.outline.begin("displaymath", sure=False)
        else:
            self.outline.end("displaymath", sure=False)

    def _restate(self, name: str) -> None:
        self.stream.take(r"\*")
        stored = self.stream.word() if name == "getkeytheorem" else name
        self.stream.keep(" ")
        if statement := self.blocks.restating.get(stored):
            self.outline.statements.append(statement.repeated_at(self.stream.offset))
