import pytest


@pytest.fixture(autouse=True)
def _no_witness_outlives_its_test(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
