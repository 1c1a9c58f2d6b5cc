"""Which files of a folder may define claims. It is read from their text, so that no script is run."""

import ast
import os
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

SKIPPED = {"__pycache__", "build", "dist", "node_modules", "site-packages", "venv"}
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
IMPORTERS = ("import_module", "importorskip", "__import__")

Function = ast.FunctionDef | ast.AsyncFunctionDef


def claim_files(folder: Path) -> list[Path]:
    """Those that, when imported, use `claim` or something that a file of the folder has built on it."""
    trees = {file: parsed(file) for file in _python_files(folder)}
    offers: dict[str, set[str]] = {"gammaregret": {"claim", "Paper"}}
    while True:
        makers = {file: _makers(tree, offers) for file, tree in trees.items() if tree}
        before = sum(map(len, offers.values()))
        for file, names in makers.items():
            module = file.parent.name if file.stem == "__init__" else file.stem
            offers.setdefault(module, set()).update(names)
        if sum(map(len, offers.values())) == before:
            return [file for file, tree in trees.items() if _may_define(file, tree, makers.get(file, set()))]


def imports(file: Path) -> Iterator[tuple[int, str]]:
    """Each module that it may import, at once or later, after the number of dots before its name."""
    for node in ast.walk(parsed(file) or ast.Pass()):
        match node:
            case ast.Import(aliases):
                level, names = 0, [alias.name for alias in aliases]
            case ast.ImportFrom(module, aliases, level):
                names = [f"{module}.{alias.name}" if module else alias.name for alias in aliases]
            case ast.Call(function, [ast.Constant(str(name)), *_]) if _word(function) in IMPORTERS:
                level, names = 0, [name]
            case _:
                continue
        yield from ((level, part) for name in names for part in accumulate(name.split("."), "{}.{}".format))


def files_of(module: str, places: Iterable[Path]) -> list[Path]:
    """Each file that could be this module, if its place were on the path."""
    paths = (place.joinpath(*module.split(".")) for place in places)
    return [file for path in paths for file in (path / "__init__.py", Path(f"{path}.py")) if file.is_file()]


def _python_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _skipped(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix == ".py" and path.is_file())


def _skipped(folder: Path) -> bool:
    environment = any(os.path.exists(folder / mark) for mark in ENVIRONMENT_MARKS)
    return environment or folder.name.startswith(".") or folder.name in SKIPPED


def parsed(file: Path) -> ast.Module | None:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return None


def _may_define(file: Path, tree: ast.Module | None, makers: set[str]) -> bool:
    if tree is None:  # Loading it will name the slip.
        return any(sign in file.read_bytes() for sign in (b"@claim", b"import claim", b"over="))
    for node in _run_at_import(tree):
        if isinstance(node, Function):
            calls = [each for each in node.decorator_list if isinstance(each, ast.Call)]
            # A decorator from outside the folder is known only by its looks.
            words = _words(call.func for call in calls)
            if "claim" in words or any(word.arg == "over" for call in calls for word in call.keywords):
                return True
        elif _word(node) in makers:
            return True
    return False


def _run_at_import(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            children: Iterable[ast.AST] = node.decorator_list
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()])):
            children = node.orelse
        case _:
            children = ast.iter_child_nodes(node)
    for child in children:
        yield from _run_at_import(child)


def _makers(tree: ast.Module, offers: dict[str, set[str]]) -> set[str]:
    """The names by which this file can make a claim."""
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    aliases = [alias for node in imports for alias in node.names]
    modules = [alias.name for alias in aliases] + [getattr(node, "module", "") or "" for node in imports]
    makers = {name for module in modules for part in module.split(".") for name in offers.get(part, ())}
    makers |= {alias.asname for alias in aliases if alias.asname and alias.name in makers}
    for _ in range(2) if makers else ():  # A function may use one that is defined below it.
        for node in tree.body:
            if isinstance(node, Function | ast.ClassDef) and makers & _words([node]):
                makers.add(node.name)
            elif isinstance(node, ast.Assign) and makers & _words([node.value]):
                makers |= _words(node.targets)
    return makers


def _words(nodes: Iterable[ast.AST]) -> set[str]:
    return {word for node in nodes for each in ast.walk(node) if (word := _word(each))}


def _word(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None
