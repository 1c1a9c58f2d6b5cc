"""Importing users' files, each as if its folder had a Python process to itself.

Two folders may each have a `common.py`, and Python has one table of modules. So one folder is active at a
time: it is on `sys.path`, and as a finder on `sys.meta_path` it notes which modules are its own. They leave
`sys.modules` when another folder becomes active, and come back with it.
"""

import ast
import atexit
import builtins
import importlib
import pkgutil
import sys
import sysconfig
import traceback
from functools import cache
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from .._base.errors import InputError
from ..theory.formulas.errors import FormulaError
from .discovery import parsed

ALIAS = "_beside_the_claims"  # The package of a user's modules whose names are taken, such as `random`.


def load(file: Path, root: Path | None = None) -> ModuleType:
    """The module of an absolute path, which is run once. Its folder stays active."""
    if not file.is_file():
        raise InputError(f"there is no Python file {shown(file)}")
    if (folder := _folder_at(file.parent, root or _root(file))) is not _active():
        unload()
        folder.activate()
    return folder.module(file)


@atexit.register
def unload() -> None:
    """Leave no folder active. A new process would inherit its `sys.path`."""
    if folder := _active():
        folder.deactivate()


def forget() -> None:
    """Have every file run again when it is next loaded."""
    unload()
    _folder_at.cache_clear()
    _root.cache_clear()


def imported_files() -> list[Path]:
    """The user's own, which the active folder has imported. It is then active no longer."""
    folder = _active()
    unload()
    files = (getattr(module, "__file__", None) for module in (folder.modules.values() if folder else ()))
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
    nodes = ast.walk(parsed(file) or ast.Pass())
    level = max((node.level for node in nodes if isinstance(node, ast.ImportFrom)), default=0)
    tops = (folder for folder in file.parents[level:] if not (folder / "__init__.py").is_file())
    return next(tops, file.parents[-1])


def _active() -> "_Folder | None":
    return next((finder for finder in sys.meta_path if isinstance(finder, _Folder)), None)


class _Folder:
    def __init__(self, folder: Path, root: Path):
        self._root, self._folder = root, folder
        self.modules: dict[str, ModuleType] = {}  # While it is not active.
        self._own: set[str] = set()
        self._places = {ALIAS: root}  # Of the files that were asked for, and their packages, by name.
        self._outcomes: dict[Path, ModuleType | str] = {}
        self._path: list[str] = []

    def module(self, file: Path) -> ModuleType:
        if file not in self._outcomes:
            try:
                self._outcomes[file] = importlib.import_module(self._name(file))
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # Such as SystemExit, or pytest's skip of a whole module.
                self._outcomes[file] = _describe(error, file)
        if isinstance(outcome := self._outcomes[file], str):
            raise InputError(outcome)
        return outcome

    def _name(self, file: Path) -> str:
        """A file that no import statement can reach, such as `v1.2.py`, gets a name of its own."""
        place, name = self._root, ""
        for part in (file.parent if file.name == "__init__.py" else file).relative_to(place).parts:
            place /= part
            whole = place.is_dir() or (place.with_suffix("") / "__init__.py").is_file()
            word = (place.name if whole else place.stem).replace(".", "·")
            name = f"{name}.{word}" if name else f"{ALIAS}.{word}" if word in self._taken else word
            self._places[name] = place
        return name

    def activate(self) -> None:
        importlib.invalidate_caches()
        if not self._path:
            self._choose_path()
        self._outer_path, sys.path[:] = list(sys.path), self._path
        self._outer_modules = {name: sys.modules[name] for name in self.modules if name in sys.modules}
        sys.modules.update(self.modules)
        sys.meta_path.insert(0, self)

    def deactivate(self) -> None:
        sys.meta_path.remove(self)
        self.modules = {name: sys.modules.pop(name) for name in self._own if name in sys.modules}
        sys.modules.update(self._outer_modules)
        self._path, sys.path[:] = list(sys.path), self._outer_path

    def _choose_path(self) -> None:
        """A `random.py` at the front of the path would break each library that the checker imports later."""
        root = str(self._root)
        names = {module.name for module in pkgutil.iter_modules([root])}
        names.update(self._folder.relative_to(root).parts[:1])  # It may lack `__init__.py`.
        self._taken = {name for name in names if _is_taken(name, self._root)}
        if self._taken:  # From the end of the path, the folder must still come before what is installed.
            others = [place for place in sys.path if Path(place).resolve() != self._root]
            self._taken |= {name for name in names if PathFinder.find_spec(name, others)}
        self._path = [*sys.path, root] if self._taken else [root, *sys.path]
        if self._folder != self._root:  # As a last resort, a package's file imports as a script does.
            self._path.append(str(self._folder))

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        """Of its own modules: those beside the claims, or on a path that they added."""
        top = name.partition(".")[0]
        if name in self._places:
            spec = _spec_at(name, self._places[name])
        elif (top in self._own or path is None) and not _is_built_in(top):
            spec = PathFinder.find_spec(name, path)
            added = [Path(place).resolve() for place in sys.path if place not in self._outer_path]
            if top not in self._own and not _homes(spec) & {self._root, self._folder, *added}:
                return None
        else:
            return None
        self._own.add(name)
        if spec and self._taken and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _NeighboursFirst(name, spec.loader.path, self._taken)
        return spec


_folder_at = cache(_Folder)


class _NeighboursFirst(SourceFileLoader):
    """The module that it loads, and no library, gets the user's `statistics.py` for `import statistics`."""

    def __init__(self, name: str, path: str, taken: set[str]):
        super().__init__(name, path)
        self._neighbours = {each for each in taken if not _is_built_in(each)} - {Path(path).stem}

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        super().exec_module(module)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level == 0 and name.partition(".")[0] in self._neighbours:
            globals, level = {"__package__": ALIAS}, 1
        return __import__(name, globals, locals, fromlist, level)


def _spec_at(name: str, place: Path) -> ModuleSpec | None:
    file = place / "__init__.py" if place.is_dir() else place
    if name != ALIAS and file.is_file():
        return spec_from_file_location(name, file, loader=SourceFileLoader(name, str(file)))
    namespace = ModuleSpec(name, None, is_package=True)
    namespace.submodule_search_locations = [str(place)]
    return namespace


def _is_built_in(name: str) -> bool:
    return bool(BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name))


def _is_taken(name: str, root: Path) -> bool:
    if name in sys.modules:
        return root not in _homes(getattr(sys.modules[name], "__spec__", None))
    return name in sys.stdlib_module_names


def _homes(spec: ModuleSpec | None) -> set[Path]:
    """The entries of the path that a top-level module comes from, unless it is an installed library."""
    locations = (spec.submodule_search_locations or [str(spec.origin)] * spec.has_location) if spec else []
    return {home for each in locations if not is_installed(home := Path(each).parent.resolve())}


def _describe(error: BaseException, file: Path) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
    place = f"{shown(file)}, line {lines[-1]}" if lines else shown(file)
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SystemExit):
        cause = f'sys.exit({error.code!r}) was called at import: put it under `if __name__ == "__main__":`'
    quotes_a_formula = isinstance(error, FormulaError)  # Its caret must stay under the place.
    return f"{place}: {error}" if quotes_a_formula else " ".join(f"{place}: {cause}".split())
