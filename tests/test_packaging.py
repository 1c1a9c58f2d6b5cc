import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
INNER = ("mdps", "algorithms", "theory")

pytestmark = pytest.mark.slow


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the project without its symlinks, which installing must not need."""
    copy = tmp_path_factory.mktemp("source")
    for name in ("gammaregret", *INNER):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", *INNER))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    run(sys.executable, "-m", "build", cwd=copy)
    return copy


def test_the_wheel_holds_every_file_of_the_package(source):
    wanted = {
        Path("gammaregret", *path.relative_to(source).parts[name == "gammaregret" :]).as_posix()
        for name in ("gammaregret", *INNER)
        for path in (source / name).rglob("*")
        if path.is_file()
    }
    (wheel,) = source.glob("dist/*.whl")
    assert "gammaregret/py.typed" in wanted
    assert {name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name} == wanted
