"""Injected strain is PyCBC's, for one of PyCBC's own injection files."""

import subprocess

import h5py
import numpy as np
import pytest
from pycbc import inject, psd, types, waveform
from pycbc.filter import overlap_cplx, sigma
from pycbc.io import FieldArray

from tests.commands.conftest import command_line

START, DURATION, RATE = 1_187_008_000, 64, 4096
DETECTORS = ["H1", "L1", "V1", "K1", "I1", "G1"]
TILTED = dict(spin1x=0.5, spin1y=-0.3, spin2x=0.1, spin2y=0.6)


@pytest.mark.parametrize(
    "static",
    [
        dict(approximant="IMRPhenomD", mass1=19.0, mass2=31.0, f_ref=20.0),
        dict(approximant="IMRPhenomD", mass1=9.0, mass2=6.0, f_ref=45.0),
        dict(approximant="IMRPhenomXAS", mass1=14.0, mass2=8.0, f_ref=30.0),
        dict(approximant="TaylorF2", mass1=2.5, mass2=1.4, f_ref=0.0, lambda2=400.0),
        dict(approximant="TaylorF2", mass1=4.0, mass2=3.0, f_ref=50.0),
        dict(approximant="TaylorF2", mass1=4.0, mass2=3.0, f_ref=0.0, phase_order=4),
        dict(approximant="TaylorF2", mass1=4.0, mass2=3.0, f_ref=28.0, spin_order=3),
        dict(approximant="IMRPhenomXHM", mass1=40.0, mass2=7.0, f_ref=28.0),
        dict(approximant="IMRPhenomPv2", mass1=22.0, mass2=9.0, f_ref=28.0, **TILTED),
        dict(approximant="IMRPhenomXPHM", mass1=12.0, mass2=45.0, f_ref=35.0, **TILTED),
        # In the time domain. PyCBC does not taper these, so they start far below the band.
        dict(
            approximant="IMRPhenomTPHM", mass1=45.0, mass2=12.0, f_lower=12.0, f_ref=20.0, **TILTED
        ),
        dict(approximant="SpinTaylorT4", mass1=6.0, mass2=3.0, f_ref=28.0, **TILTED),
        dict(approximant="SEOBNRv4_opt", mass1=25.0, mass2=18.0, f_lower=11.0),
    ],
)
def test_each_detector_records_what_pycbc_injects(tmp_path, static):
    varied = dict(tc=START + 60.123, ra=3.4, dec=-0.4, polarization=0.7, inclination=2.2)
    varied |= dict(coa_phase=1.1, distance=300.0, spin1z=0.3, spin2z=-0.1)
    samples = FieldArray.from_kwargs(**{name: [value] for name, value in varied.items()})
    path = tmp_path / "injections.hdf"
    inject.InjectionSet.write(str(path), samples, static_args=dict(f_lower=28.0) | static)
    options = f"--no-noise --gps-start-time {START} --duration {DURATION}".split()
    options += ["--injection-file", path, "--output-dir", tmp_path, "--detectors", *DETECTORS]
    result = subprocess.run(command_line("simulate", *options), capture_output=True, text=True)
    if "this build has no LALSimulation" in result.stderr:
        pytest.skip("this build has no LALSimulation")
    assert result.returncode == 0, result.stderr
    files = result.stdout.splitlines()

    noise = psd.aLIGOZeroDetHighPower(DURATION * RATE // 2 + 1, 1 / DURATION, 10)
    band = dict(psd=noise, low_frequency_cutoff=30, high_frequency_cutoff=1500)
    for detector, name in zip(DETECTORS, files, strict=True):
        with h5py.File(name) as file:
            ours = types.TimeSeries(file["strain/Strain"][:], delta_t=1 / RATE, epoch=START)
        theirs = ours * 0
        inject.InjectionSet(str(path)).apply(theirs, detector)
        if static["approximant"] == "IMRPhenomXAS":
            # LALSimulation's time-domain form is one sample later than its frequency-domain one.
            theirs.roll(-1)
        if "f_lower" in static:
            # An abrupt start leaks into the band, so both fade in after it.
            seconds = (np.arange(len(ours)) - np.flatnonzero(theirs.numpy())[0]) / RATE
            for series in ours, theirs:
                series.data *= np.sin(np.pi / 2 * np.clip(seconds - 0.5, 0, 1)) ** 2
        assert sigma(ours, **band) == pytest.approx(sigma(theirs, **band), rel=3e-3)
        assert overlap_cplx(ours, theirs, **band).real > 0.9995, detector


def test_a_model_that_runs_backwards_is_injected_whole(tmp_path):
    source = dict(approximant="IMRPhenomA", mass1=12, mass2=7, distance=300, f_lower=20)
    path = tmp_path / "injections.csv"
    path.write_text(f"tc,{','.join(source)}\n{START + 32},{','.join(map(str, source.values()))}\n")
    options = f"--no-noise --gps-start-time {START} --duration {DURATION} --detectors H1".split()
    options += ["--injection-file", path, "--output-dir", tmp_path]
    result = subprocess.run(command_line("simulate", *options), capture_output=True, text=True)
    if "this build has no LALSimulation" in result.stderr:
        pytest.skip("this build has no LALSimulation")
    assert "runs backwards" in result.stderr
    with h5py.File(result.stdout.strip()) as file:
        ours = np.fft.rfft(np.roll(file["strain/Strain"][:], -32 * RATE)) / RATE
    theirs = waveform.get_fd_waveform(**source, delta_f=1 / DURATION)[0].numpy()
    band = slice(21 * DURATION, 500 * DURATION)
    assert np.linalg.norm(ours[band] - theirs[band]) < 1e-3 * np.linalg.norm(theirs[band])
