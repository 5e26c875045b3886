"""Tests that run PyCBC beside the program. They need a Python with PyCBC:

pip install -r tests/oracle/requirements.txt
python -m pytest tests/oracle
"""

import json
import shlex

import h5py
import pytest

from tests.commands.conftest import reference, run  # noqa: F401


def column(path, name):
    with h5py.File(path) as file:
        return file[name][:]


@pytest.fixture(scope="session")
def case_options(reference):  # noqa: F811
    """The options of a reference case, whose paths are relative to the reference folder."""
    cases = json.loads((reference / "cases.json").read_text())
    return lambda name: shlex.split(cases[name])
