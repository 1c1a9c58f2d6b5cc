"""Importing users' files, each as if its folder had a Python process to itself.

Two folders may each have a `common.py`. So a folder has its own `sys.path` and its own entries in
`sys.modules`, and those of one folder are in force at a time.
"""

import ast
import atexit
import builtins
import importlib
import importlib.util
import pkgutil
import sys
import sysconfig
import traceback
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from .._base.errors import InputError

ALIAS = "_beside_the_claims"  # The package of a user's modules whose names are taken, such as `random`.

_in_force = ExitStack()
_current: list["_Folder"] = []


def load(file: Path, root: Path | None = None) -> ModuleType:
    """The module of an absolute path, which is run once. Its folder's imports stay in force."""
    if not file.is_file():
        raise InputError(f"there is no Python file {shown(file)}")
    folder = _folder_at(file.parent, root or _root(file))
    if folder not in _current:
        unload()
        _in_force.enter_context(folder.in_force())
    return folder.module(file)


@atexit.register
def unload() -> None:
    """Take the last folder's imports out of force. A new process would inherit its `sys.path`."""
    _in_force.close()


def forget() -> None:
    """Have every file run again when it is next loaded."""
    unload()
    _folder_at.cache_clear()
    _root.cache_clear()


def imported_files() -> list[Path]:
    """The user's own, which the folder in force has imported. This takes it out of force."""
    folders = list(_current)
    unload()
    files = (getattr(module, "__file__", None) for folder in folders for module in folder._modules.values())
    return [Path(file).resolve() for file in files if file]


def shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def is_installed(path: Path) -> bool:
    """Whether it lies in the standard library or among the installed packages."""
    standard = path.is_relative_to(sysconfig.get_path("stdlib"))
    return standard or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


@cache
def _root(file: Path) -> Path:
    """The folder above the file's top package. A relative import makes a package without `__init__.py`."""
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError, OSError):  # Running it will say so.
        nodes = []
    level = max((node.level for node in nodes if isinstance(node, ast.ImportFrom)), default=0)
    tops = (folder for folder in file.parents[level:] if not (folder / "__init__.py").is_file())
    return next(tops, file.parents[-1])


class _Folder:
    def __init__(self, folder: Path, root: Path):
        self._root, self._folder = root, folder
        self._path: list[str] = []
        self._modules: dict[str, ModuleType] = {}
        self._outcomes: dict[Path, ModuleType | str] = {}
        self._taken: set[str] = set()

    def module(self, file: Path) -> ModuleType:
        if file not in self._outcomes:
            try:
                self._outcomes[file] = self._import(file)
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # Such as SystemExit, or pytest's skip of a whole module.
                self._outcomes[file] = _describe(error, file)
        if isinstance(outcome := self._outcomes[file], str):
            raise InputError(outcome)
        return outcome

    def _import(self, file: Path) -> ModuleType:
        place, name = self._root, ""
        for part in (file.parent if file.name == "__init__.py" else file).relative_to(place).parts:
            place /= part
            word = _word(place)
            parent = name or (ALIAS if word in self._taken else "")
            name = f"{parent}.{word}" if parent else word
            if name not in sys.modules:
                _run(name, place)
                if parent:
                    setattr(sys.modules[parent], word, sys.modules[name])
        return sys.modules[name]

    @contextmanager
    def in_force(self) -> Iterator[None]:
        outer_path, outer_modules, outer_import = list(sys.path), dict(sys.modules), builtins.__import__
        importlib.invalidate_caches()
        if not self._path:
            self._start()
        sys.path[:] = self._path
        sys.modules.update(self._modules)
        if self._taken:
            builtins.__import__ = self._redirecting(outer_import)
        _current.append(self)
        try:
            yield
        finally:
            _current.clear()
            builtins.__import__ = outer_import
            places = {str(self._root), str(self._folder), *(set(sys.path) - set(outer_path))}
            new = {name: each for name, each in sys.modules.items() if outer_modules.get(name) is not each}
            own = {ALIAS, *self._modules, *(name for name in new if _lies_in(new[name], name, places))}
            self._modules |= {name: each for name, each in new.items() if name.partition(".")[0] in own}
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update({name: outer_modules[name] for name in self._modules if name in outer_modules})
            self._path, sys.path[:] = list(sys.path), outer_path

    def _start(self) -> None:
        """A `random.py` at the front of the path would break each library that the checker imports later."""
        root = str(self._root)
        names = {module.name for module in pkgutil.iter_modules([root])}
        names.update(self._folder.relative_to(root).parts[:1])  # It may lack `__init__.py`.
        self._taken = {name for name in names if _is_taken(name, root)}
        if self._taken:  # From the end of the path, the folder must still come before what is installed.
            others = [place for place in sys.path if Path(place).resolve() != self._root]
            self._taken |= {name for name in names if PathFinder.find_spec(name, others)}
        self._path = [*sys.path, root] if self._taken else [root, *sys.path]
        if self._folder != self._root:  # As a last resort, a package's file imports as a script does.
            self._path.append(str(self._folder))
        self._modules[ALIAS] = _namespace(ALIAS, root)

    def _redirecting(self, plain: Any) -> Any:
        """An `__import__` by which the user's files, and no others, get their neighbours of a taken name."""
        names = {
            name
            for name in self._taken
            if not (BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name))  # Never shadowed.
        }

        def redirected(
            name: str,
            globals: Mapping[str, Any] | None = None,
            locals: Mapping[str, Any] | None = None,
            fromlist: Sequence[str] | None = (),
            level: int = 0,
        ) -> Any:
            if (
                level == 0
                and name.partition(".")[0] in names
                and self._means_a_neighbour(name, globals or {})
            ):
                return plain(name, {"__package__": ALIAS}, None, fromlist, 1)
            return plain(name, globals, locals, fromlist, level)

        return redirected

    def _means_a_neighbour(self, name: str, importer: Mapping[str, Any]) -> bool:
        """A `random.py` that imports `random` does not mean itself."""
        top = str(importer.get("__name__")).partition(".")[0]
        own = top == ALIAS or _lies_in(sys.modules.get(top), top, [str(self._root)])
        return own and Path(importer.get("__file__") or "").stem != name.partition(".")[0]


_folder_at = cache(_Folder)


def _is_taken(name: str, root: str) -> bool:
    if name in sys.modules:
        return not _lies_in(sys.modules[name], name, [root])
    return name in sys.stdlib_module_names


def _lies_in(module: ModuleType | None, name: str, places: Collection[str]) -> bool:
    """Whether it is a top-level module from one of these entries of the path, and no installed library."""
    if "." in name or not (spec := getattr(module, "__spec__", None)):
        return False
    locations = spec.submodule_search_locations or ([spec.origin] if spec.has_location else [])
    homes = {Path(location).parent.resolve() for location in locations}
    return any(
        Path(place).resolve() in homes and {"site-packages", "dist-packages"}.isdisjoint(Path(place).parts)
        for place in places
    )


def _word(place: Path) -> str:
    """Its part of a module's name. A file that no import statement can reach gets a name of its own."""
    hidden = place.is_file() and (place.with_suffix("") / "__init__.py").is_file()
    return (place.name if hidden or place.is_dir() else place.stem).replace(".", "·")


def _namespace(name: str, place: str) -> ModuleType:
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [place]
    return importlib.util.module_from_spec(spec)


def _run(name: str, place: Path) -> None:
    file = place / "__init__.py" if place.is_dir() else place
    if not file.is_file():
        sys.modules[name] = _namespace(name, str(place))
        return
    loader = SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except BaseException:
        sys.modules.pop(name, None)
        raise


def _describe(error: BaseException, file: Path) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
    place = f"{shown(file)}, line {lines[-1]}" if lines else shown(file)
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SystemExit):
        cause = f'sys.exit({error.code!r}) was called at import: put it under `if __name__ == "__main__":`'
    return " ".join(f"{place}: {cause}".split())
