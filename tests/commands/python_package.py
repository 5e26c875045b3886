"""The Python package, as the build stages it beside the program."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM
from search_files import RATE, SETTINGS, START

STAGED = Path(PROGRAM).parent / "python"

if not os.environ.get("CI"):
    pytest.importorskip("cffi")
sys.path.insert(0, str(STAGED))

import chirpsieve  # noqa: E402

OPTIONS = {name.replace("-", "_"): value for name, value in SETTINGS.items()}


def strain_of(samples, detector="H1", start=START):
    return chirpsieve.Strain(samples, sample_rate=RATE, start=start, detector=detector)


def assert_same_bits(ours, theirs):
    """In every column of ours."""
    assert len(ours) > 0
    for name in ours.keys():
        assert ours[name].dtype == theirs[name].dtype, name
        assert ours[name].tobytes() == np.asarray(theirs[name]).tobytes(), name
