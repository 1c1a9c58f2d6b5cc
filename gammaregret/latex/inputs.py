"""The files of a paper: `\\input` and its kin, and the packages and classes that lie beside it.

A missing file is refused. It gets just a note if it may come with TeX, as one in the preamble with no folder
in its name may, or if only TeX can decide whether it is read.
"""

import os
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from .._base.errors import InputError
from .conditionals import Conditionals
from .macros import Macro, Macros
from .source import Source, Span, key_values
from .stream import Stream

LARGEST_FILE = 10_000_000  # Bytes.

_PLAIN = {"input", "include", "subfile", "subfileinclude", "includestandalone"}
_IMPORTS = {f"{sub}{name}" for sub in ("", "sub") for name in ("import", "inputfrom", "includefrom")}
_STYLES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls", "LoadClass": ".cls"}
FILE_COMMANDS = {*_PLAIN, *_IMPORTS, *_STYLES, "IfFileExists", "InputIfFileExists", "includeonly", "endinput"}
OPTION_COMMANDS = {"DeclareOption", "ExecuteOptions", "ProcessOptions", "PassOptionsToPackage"}

_STYLE_SUFFIXES = (".sty", ".cls", ".clo", ".def", ".cfg")
# Drawings, and what a run of TeX writes. They hold no statement, and are often left out of a paper's sources.
_MADE = re.compile(r"\.(pgf|tikz|\w+_tex|\w+tex_t|pspdftex|aux|bbl|toc|ind|gls|nls|out)$|-pratend")
_IN_TEX_ITSELF = re.compile(r"(glyphtounicode|epsf|psfig|xy|xypic|amssym|pictex|insbox|pdfcolor)(\.tex)?")
_NOT_UTF_8 = re.compile(r"^(?:[^%\\\n\0\ufffd]|\\.)*+[\0\ufffd]", re.M)  # In a comment it does no harm.


class Inputs:
    def __init__(self, main: Path, stream: Stream, macros: Macros, conditionals: Conditionals) -> None:
        self.stream, self.macros, self.conditionals = stream, macros, conditionals
        self.folder, self.job = main.parent, main.stem  # TeX itself writes files such as main.xyz.
        self.files: dict[Path, Path] = {}  # By the path without links.
        self.embedded: dict[str, str] = {}  # What `filecontents` would write.
        self._only: list[str] | None = None
        self._options: dict[str, set[str]] = defaultdict(set)  # By package. Those of "" are the class's.
        self._code: dict[str, dict[str, Span | str]] = defaultdict(dict)  # By package and option.
        if not os.path.exists(main):
            raise InputError(f"cannot read {main}: there is no such file")
        self._open(main, ())

    def read(self, command: str) -> None:
        stream = self.stream
        folders = stream.command.source.folders
        if command == "endinput":
            self._end_input()
        elif command in _STYLES:
            self._load(_STYLES[command])
        elif command == "includeonly":
            self._only = [name.strip() for name in stream.word().split(",")]
            stream.note("\\includeonly is ignored, so the chapters that it leaves out are read too")
        elif command.endswith("IfFileExists"):
            path = self._find(self._name(), folders)
            self.conditionals.choose(path is not None)
            if path and command == "InputIfFileExists":
                self._open(path, folders)
        elif command in _IMPORTS:
            stream.take(r"\*")
            base = folders[0] if folders and command.startswith("sub") else self.folder
            folder = base / self.macros.spelled(stream.word())
            self._input(self._name(), (folder, *folders))
        else:
            stream.group("[" if command == "includestandalone" else "\0")
            name = self._name()
            left_out = command == "include" and self._only is not None and name not in self._only
            if not left_out or self._find(name, folders):
                self._input(name, folders, own_folder=command.startswith("subfile"))

    def _name(self) -> str:
        if group := self.stream.group():
            name = group.text
        else:
            match = self.stream.take(r'"[^"\n]*"|(?:\\[A-Za-z]+ *)?[^\s{}%\\]*')
            name = match[0] if match else ""
        name = self.conditionals.spelled(name)
        name = re.sub(r"\\(?:string|detokenize)\b\s*|[\"{}]", "", name)
        return name.replace("\\_", "_").strip()

    def _input(self, name: str, folders: tuple[Path, ...], own_folder: bool = False) -> None:
        stream = self.stream
        if _MADE.search(name) or not name:
            return
        if name.startswith("|"):
            stream.note("this input is the output of a program, which is not run")
        elif path := self._find(name, folders):
            self._open(path, (path.parent, *folders) if own_folder else folders)
        elif text := self.embedded.get(name) or self.embedded.get(f"{name}.tex"):
            stream.insert([text]).shown = True
        elif stream.command.source.style or name.endswith(_STYLE_SUFFIXES) or _IN_TEX_ITSELF.fullmatch(name):
            return
        elif "\\" in name or "#" in name:
            stream.note(f"the name {name} cannot be worked out without TeX, so that file is not read")
        elif stream.unsure or name.startswith(self.job + ".") or (stream.in_preamble and "/" not in name):
            stream.note(f"there is no file {name} beside the paper, so what it declares is unknown")
        else:
            stream.refuse(f"there is no file {name}" + ("" if Path(name).suffix else f" or {name}.tex"))

    def option(self, command: str) -> None:
        """A package beside the paper runs the code of the options that it was given."""
        stream, package = self.stream, Path(self.stream.command.source.file).stem
        starred = stream.take(r"\*")
        if command == "DeclareOption":
            name = "*" if starred else stream.word()
            self._code[package][name] = stream.group() or ""
        elif command == "PassOptionsToPackage":
            options = key_values(stream.word())
            self._options[stream.word()].update(options)
        else:
            given = self._options[package] | self._options[""]
            chosen = key_values(stream.word()) if command == "ExecuteOptions" else given
            codes = (code for name, code in self._code[package].items() if name in chosen)
            stream.insert(part for code in codes for part in (code, " "))

    def _load(self, suffix: str) -> None:
        options = key_values(self.macros.spelled(self.stream.word("[")))
        for name in reversed(self.macros.spelled(self.stream.word()).split(",")):
            self._options["" if suffix == ".cls" else Path(name.strip()).name].update(options)
            if name.strip() == "ifdraft":
                self.macros.set("ifdraft", Macro("#1" if "draft" in self._options[""] else "#2", ("{", "{")))
            elif name.strip() == "changes":
                self.macros.set("comment", self.macros.defined["deleted"])
            path = self._find(name.strip() + suffix, self.stream.command.source.folders)
            if path and path.resolve() not in self.files:
                self._open(path, ())

    def _find(self, name: str, folders: tuple[Path, ...]) -> Path | None:
        listed = self.macros.defined.get("input@path") or Macro("")
        further = re.findall(r"\{([^{}]*)\}", listed.body)
        if name.startswith(self.folder.resolve().name + "/"):  # Overleaf compiles from the project's root.
            further.append("..")
        searched = [*folders, self.folder, *(self.folder / each for each in further)]
        paths = [folder / spelling for folder in searched for spelling in (f"{name}.tex", name)]
        found = (path for spell in (Path, _in_any_case) for path in map(spell, paths))
        return next((path for path in found if os.path.exists(path) and not os.path.isdir(path)), None)

    def _open(self, path: Path, folders: tuple[Path, ...]) -> None:
        stream, real = self.stream, path.resolve()
        file = Path(os.path.relpath(path, self.folder)).as_posix()
        style = stream.command.source.style or path.suffix in _STYLE_SUFFIXES
        chain = [source for source in stream.sources if source.path]
        paths = [source.path for source in chain]
        if real in paths:
            if style or stream.unsure:
                return
            cycle = [source.file for source in chain[paths.index(real) :]]
            stream.refuse(f"the inputs form a cycle: {' → '.join([*cycle, file])}")
        try:
            text = _text(path)
        except OSError as error:
            cause = f"cannot read {file if chain else path}: {error.strerror or error}"
            raise InputError(f"{stream.place}: {cause}" if chain else cause) from None
        if not style and (stray := _NOT_UTF_8.search(text)):
            line = text.count("\n", 0, stray.end()) + 1
            raise InputError(
                f"{file}, line {line}: this is not text in UTF-8. Retype the character, or convert the file "
                "from its encoding, as in: iconv -f latin1 -t utf-8 old.tex > new.tex"
            )
        self.files.setdefault(real, Path(os.path.normpath(path)))
        stream.push(Source(text, file, real, folders, style, stream.command.source.unsure))

    def _end_input(self) -> None:
        """TeX still reads the rest of the line, which often holds a `\\fi`."""
        *_, file = self.stream.to_end_of_file()
        if not self.stream.unsure and (end := file.text.find("\n", file.position)) >= 0:
            file.text = file.text[: end + 1]


def _text(path: Path) -> str:
    if not path.is_file():
        raise OSError("it is not an ordinary file")
    if path.stat().st_size > LARGEST_FILE:
        raise OSError(f"it is larger than {LARGEST_FILE // 10**6} MB")
    return unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig", errors="replace"))


def _in_any_case(path: Path) -> Path:
    """TeX Live also finds a file whose name differs in case alone."""
    try:
        names = sorted(os.listdir(path.parent))
    except (OSError, ValueError):
        return path
    return next((path.parent / name for name in names if name.lower() == path.name.lower()), path)
