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


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Of an environment that has nothing of ours."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", ".", cwd=folder)
    return folder / "bin" / "python"


def test_each_way_of_installing_verifies_outside_the_checkout(source, python, tmp_path):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", "init", "--quiet", cwd=source)
    run("git", "add", "gammaregret", *INNER, "pyproject.toml", "README.md", cwd=source)
    run("git", *identity, "commit", "--quiet", "--message", "The project", cwd=source)
    for name in INNER:  # The user's own folders, which must not be taken for ours.
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise ImportError('the wrong package')")
    (tmp_path / "mine.py").write_text(
        "from gammaregret import *\nmine = claim('mine')(lambda: at_most(1, 2))"
    )
    for package in (*source.glob("dist/*.whl"), *source.glob("dist/*.tar.gz"), f"git+file://{source}"):
        run(python, "-m", "pip", "install", "--quiet", package, cwd=tmp_path)
        claims = ["mine.py", "liu/thm-4.2.1-literal", "liu/eq-3.3", "yeh/main-literal"]
        out = run(python.with_name("gammaregret"), "verify", *claims, "--html", "report.html", cwd=tmp_path)
        assert "1 survived, 2 refuted, 1 proved. All as expected." in out
        run(python, "-m", "pip", "uninstall", "--quiet", "--yes", "gammaregret", cwd=tmp_path)
