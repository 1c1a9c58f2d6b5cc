"""`python tests/versions.py lowest` prints what pyproject.toml requires, pinned at its floors.

A resolver that is only asked for low versions passes over a floor that it cannot install, but a pin stops it.
With `newest`, the requirements are printed as they are declared.
"""

import sys
import tomllib
from pathlib import Path

TOOLS = ("test", "lint")  # The extras that only a developer installs.


def declared() -> list[str]:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [needs for extra, needs in project["optional-dependencies"].items() if extra not in TOOLS]
    return sorted({need for needs in (project["dependencies"], *extras) for need in needs})


def at_its_floor(requirement: str) -> str:
    if requirement.count(">=") != 1:
        raise ValueError(f"{requirement} needs one floor, written with >=")
    return requirement.replace(">=", "==")


if __name__ == "__main__":
    print(*{"lowest": map(at_its_floor, declared()), "newest": declared()}[sys.argv[1]], sep="\n")
