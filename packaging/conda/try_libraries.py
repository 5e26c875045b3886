"""Fails unless the build has LALSimulation and libframel."""

from pathlib import Path

import numpy as np

import chirpsieve

strain = chirpsieve.Strain(1e-21 * np.random.default_rng(1).standard_normal(32 * 2048), 2048, 1e9)
series = chirpsieve.snr_series(strain, {"mass1": 36, "mass2": 29}, approximant="IMRPhenomXAS")
assert 1.5 < np.mean(abs(series["snr"]) ** 2) < 2.5

Path("empty.gwf").write_bytes(b"IGWD\0")
try:
    chirpsieve.read_strain("empty.gwf")
except chirpsieve.InputError as error:
    assert "install libframel" not in str(error)
