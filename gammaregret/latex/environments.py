"""Which environments are statements, proofs or verbatim text, from the paper's declarations."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from .counters import Counters
from .macros import BODY, Macro, latex_parameters, xparse_parameters
from .source import key_values
from .stream import Stream
from .vocabulary import PROOF, family, is_environment, is_kind, with_accents

_LIKE_NEWTHEOREM = {"newtheorem", "renewtheorem", "spnewtheorem", "spn@wtheorem", "spdefaulttheorem"}
_LIKE_NEWTHEOREM |= {"newmdtheoremenv", "mdtheorem", "newshadetheorem", "newshadedtheorem", "newboxtheorem"}
_LIKE_NEWTHEOREM |= {"newframedtheorem", "newtheoremrep", "newsiamthm", "newsiamremark", "newdefinition"}
_LIKE_NEWTHEOREM |= {"newproof", "newtcbtheorem", "NewTcbTheorem", "renewtcbtheorem", "newremark"}
_LIKE_NEWTHEOREM |= {"DeclareTcbTheorem", "tcbmaketheorem", "newrepeatedtheorem"}
_BOXES = {"newtcolorbox", "renewtcolorbox", "NewTColorBox", "DeclareTColorBox", "newmdenv"}
_WITH_KEYS = {"declaretheorem", "newkeytheorem"}
_WRAPPERS = {"newenvironment", "renewenvironment", "NewEnviron", "RenewEnviron"}
_WRAPPERS |= {f"{verb}DocumentEnvironment" for verb in ("New", "Renew", "Declare")}
_HIDING = {"excludecomment", "excludeversion"}
_SHOWING = {"includecomment", "includeversion", "specialcomment"}
_LISTINGS = {"lstnewenvironment", "DefineVerbatimEnvironment", "newtcblisting", "newminted"}
DECLARERS = {
    *_LIKE_NEWTHEOREM,
    *_WITH_KEYS,
    *_WRAPPERS,
    *_HIDING,
    *_SHOWING,
    *_LISTINGS,
    *_BOXES,
    "newEndThm",
}

_VERBATIM = re.compile(
    r".*[Vv]erbatim.*|(lst|tcb).*listing|minted|filecontents|(lua|py)code|asy|CCSXML|(S|Code)(in|In|out|Out)put"
)
_MARKUP = re.compile(r"\\(\w+)name\b|\\\w*ref\{.*|\\[A-Za-z]{2,}|[{}]")
_OPENS_PROOF = re.compile(rf"\b(?![a-z]){PROOF}\b|\\proof(name)?\b|\{{proof\}}")
_PROOF = re.compile(rf"(?!.*(tree|buss)).*proof.*|{PROOF}.*|pf(of)?|prf|sketch", re.I)


@dataclass(frozen=True)
class Theorem:
    kind: str
    numbered: bool = True
    parameters: tuple[str, ...] = ()  # Those of a homemade environment.
    repeats: str = ""  # Its printed name, if that refers to another statement.
    counter: str | None = None  # None if the paper does not say.
    options: str = ""  # Those of a box, which may make a label of its arguments.


@dataclass(frozen=True)
class Proof:
    title: Macro | None = None


@dataclass(frozen=True)
class Wrapper:
    begin: Macro
    end: str


@dataclass(frozen=True)
class Filter:
    """An environment that may drop its content, which is the last argument of `code`."""

    code: Macro


@dataclass(frozen=True)
class Verbatim:
    hidden: bool = False


Role = Theorem | Proof | Wrapper | Filter | Verbatim | None


class Environments:
    def __init__(self, stream: Stream, counters: Counters) -> None:
        self.stream, self.counters = stream, counters
        self.declared: dict[str, Role] = {}
        self._hidden = {"comment"}

    def role(self, name: str) -> Role:
        if name in self._hidden:
            return Verbatim(hidden=True)
        if name in self.declared:
            return self.declared[name]
        if name.endswith("*"):
            role = self.role(name.rstrip("*"))
            return replace(role, numbered=False) if isinstance(role, Theorem) else role
        if (plain := re.sub("(E|rep)$", "", name)) != name and isinstance(role := self.role(plain), Theorem):
            return role  # The forms of the packages proof-at-the-end and apxproof.
        if _VERBATIM.fullmatch(name):
            return Verbatim()
        if is_environment(name):  # A class that is not beside the paper may declare it.
            return Theorem(name.lower())
        return Proof() if _PROOF.fullmatch(name) else None

    def copy(self, new: str, old: str) -> None:
        if isinstance(role := self.role(old), Theorem):
            self.declared[new] = role

    def declare(self, command: str) -> None:
        stream = self.stream
        starred = bool(stream.take(r"\*"))
        options, name = stream.word("["), stream.word()
        if command in _HIDING:
            self._hidden |= set() if stream.unsure else {name}
            return
        self._hidden.discard(name)
        if command in _LISTINGS:
            self.declared[options or f"{name}code" if command == "newminted" else name] = Verbatim()
        elif command in _WRAPPERS:
            self._define(name, command)
        elif command in _BOXES:
            self._box(name, options, command)
        elif command == "newEndThm":
            self.copy(name, stream.word())
        elif command in _WITH_KEYS:
            keys = key_values(f"{options},{stream.word('[')}")
            printed = keys.get("name") or keys.get("title") or keys.get("heading") or ""
            for each in map(str.strip, name.split(",")):
                role = _theorem(each, printed, keys.get("numbered") not in ("no", "false"))
                self.declared[each] = self._counted(role, each, keys)
        elif command in _LIKE_NEWTHEOREM:
            shared, printed, within = stream.word("["), stream.word(), stream.word("[")
            role = _theorem(name, printed, not starred or command == "newtheoremrep")
            if "tcb" in command.lower() and isinstance(role, Theorem):  # A title and a label follow.
                stream.group()
                shared = stream.word() if command == "tcbmaketheorem" else ""
                label = f"{stream.word()}:#3".lstrip(":")
                self.declared[f"{name}*"] = Theorem(role.kind, False, ("[", "{"), options="label=")
                role = replace(role, parameters=("[", "{", "{"), options=f"label={{{label}}}")
            keys = key_values(options) | {"sibling": shared, "within": within}
            self.declared[name] = self._counted(role, name, keys)

    def _counted(self, role: Theorem | Proof, name: str, keys: dict[str, str]) -> Role:
        def first(*names: str) -> str:
            return next(filter(None, map(keys.get, names)), "")

        if within := first("within", "numberwithin", "parent", "number within"):
            self.counters.within[name] = within
        shared = first("sibling", "numberlike", "sharenumber", "use counter", "use counter from")
        like = self.declared.get(shared)
        counter = like.counter if isinstance(like, Theorem) else shared or name
        return replace(role, counter=counter) if isinstance(role, Theorem) else role

    def _box(self, name: str, initial: str, command: str) -> None:
        """A box is a statement or a proof if its title or, with a counter, its name says so."""
        stream, options = self.stream, initial
        parameters: tuple[str, ...] | None = ("[",)
        if command != "newmdenv":
            parameters = xparse_parameters(stream) if "TColor" in command else latex_parameters(stream)
            options = stream.word()
        keys, numbered = key_values(options), "counter" in initial
        title = " ".join(value for key, value in keys.items() if re.match(r"(adjusted |frame)?title$", key))
        words = re.findall(r"[^\W\d_]+", with_accents(title).replace("name", ""))
        kind = _first_kind(words) or ((numbered or title) and family(name))
        if _PROOF.fullmatch(name) or re.match(rf"\W*{PROOF}", title):
            self.declared[name] = Proof(Macro(f"{{{title}}}", parameters or ()))
        elif kind or is_kind(name):
            role = Theorem(kind or name.lower(), numbered, parameters=parameters or (), options=options)
            self.declared[name] = self._counted(role, name, key_values(initial))

    def _define(self, name: str, command: str) -> None:
        stream = self.stream
        parameters = xparse_parameters(stream) if "Document" in command else latex_parameters(stream)
        begin, end = stream.code(), "" if command.endswith("Environ") else stream.code()
        forms = tuple(form for form in parameters or () if form != BODY)
        content = f"#{len(forms) + 1}"
        if command.endswith("Environ") or BODY in (parameters or ()):
            begin, found, after = begin.replace(BODY, content).partition(content)
            end = after + end
            if not found or "\\if" in begin:
                return self._filter(name, forms, begin + found + end)
        elif match := re.search(r"\\comment\b|\\begin\{comment\}", begin):
            test = re.search(r"\\if[A-Za-z@]+", before := begin[: match.start()])
            shown = f"{content}\\else" if "\\else" in before else f"\\else {content}"
            return self._filter(name, forms, f"{test[0]} {shown}\\fi" if test else "")
        if not _VERBATIM.fullmatch(name):
            self.declared[name] = self._homemade(name, Macro(begin, forms), end)

    def _filter(self, name: str, parameters: tuple[str, ...], body: str) -> None:
        self.declared[name] = Filter(Macro(body, (*parameters, f"\\end{{{name}}}")))

    def _homemade(self, name: str, begin: Macro, end: str) -> Role:
        if begin.commands & {"verbatim", "VerbatimEnvironment", "Verbatim", "verbatim@start"}:
            return Verbatim()
        opened = re.findall(r"\\begin\s*\{([^{}]*)\}", begin.body)
        roles = [self.role(inner) for inner in opened if inner != name]
        if any(isinstance(role, Theorem) for role in roles) or "restatable" in opened:
            return Wrapper(begin, end)
        words = re.findall(r"(?<![\\\w])[^\W\d_a-z]\w+", with_accents(begin.body))
        label = re.search(r"\\label\s*(\{[^{}]*#\d[^{}]*\})", begin.body)
        options = f"label={label[1]}" if label else ""
        printed = _first_kind(word for word in words if word != "Note")
        for role in map(self.declared.get, sorted(begin.commands)):
            if isinstance(role, Theorem):  # Opened as `\lemma`, and not as `\begin{lemma}`.
                kind = role.kind if is_kind(role.kind) else printed or role.kind
                return replace(role, kind=kind, parameters=begin.parameters, options=options)
        if _PROOF.fullmatch(name) or _OPENS_PROOF.search(begin.body):
            title = replace(begin, body="{" + re.sub(r"\\begin\s*\{[^{}]*\}|\\proof\b", "", begin.body) + "}")
            return Proof(title if begin.parameters else None)
        numbered = "refstepcounter" in begin.commands
        if (is_environment(name.rstrip("*")) and name not in ("note", "case")) or (numbered and printed):
            numbered |= not printed and not name.endswith("*")
            return Theorem(printed or name.lower().rstrip("*"), numbered, begin.parameters, options=options)
        return Wrapper(begin, end) if opened or "label" in begin.commands else None


def _first_kind(words: Iterable[str]) -> str:
    return next((word.lower() for word in words if is_kind(word)), "")


def _theorem(name: str, printed: str, numbered: bool) -> Theorem | Proof:
    if re.match(rf"(\W|\\[a-z]+)*(Sketch of (the )?)?{PROOF}\b", printed) or name == "proof":
        return Proof(Macro(f"{{{printed}}}") if re.search(r"ref|\d", printed) else None)
    # Of `\lemmaname`, as LyX writes it, the word "lemma" stays.
    words = _MARKUP.sub(lambda match: match[1] if is_kind(match[1] or "") else "", with_accents(printed))
    words = words.replace("~", " ").strip(". ")
    kind = words.lower() if re.fullmatch(r"[^\W\d_][\w .'-]*", words) else name.rstrip("*")
    return Theorem(kind, numbered, repeats=printed if "ref{" in printed else "")
