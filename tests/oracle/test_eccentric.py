"""TaylorF2Ecc against LALSimulation's, through the strain that `simulate` makes of it."""

import h5py
import numpy as np
import pytest
from pycbc.waveform import get_fd_waveform

from tests.oracle.conftest import run

START, SECONDS, RATE = 1_000_000_000, 256, 2048


def spectrum(folder, source):
    injections = folder / "injections.csv"
    row = source | dict(tc=START + SECONDS - 16, distance=100, approximant="TaylorF2Ecc")
    injections.write_text(f"{','.join(row)}\n{','.join(map(str, row.values()))}\n")
    options = f"--no-noise --duration {SECONDS} --sample-rate {RATE}".split()
    path = run("simulate", *options, "--injection-file", injections, "--output-dir", folder).stdout
    with h5py.File(path.strip()) as file:
        return np.fft.rfft(np.roll(file["strain/Strain"][:], 16 * RATE))


@pytest.mark.parametrize(
    "source",
    [
        dict(mass1=1.4, mass2=1.3, eccentricity=0.3, f_lower=25, lambda1=300, lambda2=500),
        dict(mass1=10, mass2=1.4, spin1z=0.6, spin2z=-0.05, eccentricity=0.2, f_lower=20),
        dict(mass1=0.3, mass2=5, spin2z=-0.4, eccentricity=0.35, f_lower=35),
        dict(mass1=4, mass2=1.4, eccentricity=0.1, f_lower=25, f_ref=40),
    ],
)
def test_the_phase_is_lalsimulations(tmp_path, source):
    ours = spectrum(tmp_path, source)
    theirs = get_fd_waveform(approximant="TaylorF2Ecc", delta_f=1 / SECONDS, **source)[0].numpy()
    band = slice((source["f_lower"] + 2) * SECONDS, 300 * SECONDS)
    assert abs(np.angle(ours[band] / theirs[band])).max() < 1e-3
