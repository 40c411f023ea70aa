"""The tests use the installed package if there is one, and else the one in the build folder."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest

if importlib.util.find_spec("assay") is None:
    usual = Path(__file__).parents[2] / "build" / "lib" / "python"
    built = os.environ.get("ASSAY_TEST_PACKAGES", str(usual))
    sys.path.insert(0, built)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [built, os.environ.get("PYTHONPATH")]))


def pytest_terminal_summary(terminalreporter):
    # An installed package may be older than the build, and its results would look the same.
    if package := importlib.util.find_spec("assay"):
        terminalreporter.write_line(f"The package under test is {package.origin}")


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASSAY_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    module.manual_seed(0)
    return module


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not pytest.importorskip("torch").cuda.is_available():
        if os.environ.get("ASSAY_REQUIRE_GPU"):
            pytest.fail("there is no GPU")
        pytest.skip("there is no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param
