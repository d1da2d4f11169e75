import os
import shutil
import subprocess
import sys

import pytest
from fresh_machine import Machine, bundle, hidden_spec
from kit import BUNDLED


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    return Machine(tmp_path_factory.mktemp("machine"), sys._base_executable)


@pytest.fixture(scope="session")
def oldest_machine(tmp_path_factory):
    """A computer with Python 3.10, as on Gradescope's image."""
    python = os.environ.get("MINEKIT_PYTHON310") or shutil.which("python3.10")
    probe = "import sys; assert sys.version_info[:2] == (3, 10); print(sys._base_executable)"
    if python:
        python = subprocess.run([python, "-c", probe], capture_output=True, text=True).stdout
    if not python:
        pytest.skip("Python 3.10 is tried with python3.10 on PATH, or MINEKIT_PYTHON310")
    return Machine(tmp_path_factory.mktemp("machine"), python.strip())


@pytest.fixture(scope="session")
def own_spec(tmp_path_factory):
    return hidden_spec(tmp_path_factory.mktemp("specs") / "my [own] spec")


@pytest.fixture(scope="session")
def handouts(tmp_path_factory):
    """The handout of each bundled assignment. Tests that would change one use a copy."""
    return {name: bundle("handout", name, tmp_path_factory.mktemp(name)) for name in BUNDLED}
