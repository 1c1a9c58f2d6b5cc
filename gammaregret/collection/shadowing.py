"""Under pytest all folders share their modules, so one folder's `common.py` may stand in for another's."""

import sys
from functools import cache
from pathlib import Path

from .discovery import files_of, imports
from .loading import is_installed, shown


@cache
def shadowed_import(test_file: Path) -> str | None:
    """A message if it, its conftest.py or a module of theirs would import another file than the nearest."""
    folder = test_file.parent
    places = [Path(place).resolve() for place in sys.path if not is_installed(Path(place))]
    files = [test_file, *filter(Path.is_file, [folder / "conftest.py"])]
    for file in files:  # It grows as it is read.
        for level, name in imports(file):
            found = [
                path.resolve()
                for path in files_of(name, file.parents[level - 1 : level] if level else [*places, folder])
            ]
            if not found:
                continue
            nearest = max(found, key=lambda path: _nearness(path, folder))
            loaded = None if level else getattr(sys.modules.get(name), "__file__", None)
            taken = Path(loaded).resolve() if loaded else found[0]
            if taken != nearest and not is_installed(taken):
                return (
                    f"{shown(file)} imports {name}, and under pytest it gets {shown(taken)} in place of "
                    f"{shown(nearest)}: rename one, or give each folder an __init__.py and write a relative "
                    "import, as in `from . import common`"
                )
            if taken == nearest and nearest.is_relative_to(folder) and nearest not in files:
                files.append(nearest)
    return None


def _nearness(file: Path, folder: Path) -> int:
    return sum(map(file.is_relative_to, [folder, *folder.parents]))
