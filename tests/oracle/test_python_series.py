"""The Python package takes PyCBC's series, and its SNR series is PyCBC's."""

import importlib
from pathlib import Path

import numpy as np
from pycbc.filter import matched_filter
from pycbc.noise import noise_from_psd
from pycbc.psd import aLIGOZeroDetHighPower
from pycbc.waveform import get_fd_waveform

from tests.commands.conftest import PROGRAM


def test_the_snr_series_is_that_of_matched_filter(monkeypatch):
    monkeypatch.syspath_prepend(Path(PROGRAM).parent / "python")
    chirpsieve = importlib.import_module("chirpsieve")
    psd = aLIGOZeroDetHighPower(32 * 1024 + 1, 1 / 32, 20)
    strain = noise_from_psd(32 * 2048, 1 / 2048, psd, seed=1)
    strain.start_time = 1_000_000_000
    template = {"mass1": 36, "mass2": 29, "spin1z": 0.3, "approximant": "IMRPhenomD"}
    h, _ = get_fd_waveform(**template, delta_f=1 / 32, f_lower=30, f_final=1024)
    theirs = matched_filter(h, strain, psd, low_frequency_cutoff=30).crop(4, 2)

    segments = {"segment_length": 32, "segment_start_pad": 4, "segment_end_pad": 2, "pad_data": 0}
    ours = chirpsieve.snr_series(
        strain, template, psd=psd, sample_rate=2048, low_frequency_cutoff=30, **segments
    )
    assert "detector" not in ours.attributes
    np.testing.assert_array_equal(ours["time"], theirs.sample_times.numpy())
    np.testing.assert_allclose(ours["snr"], theirs.numpy(), rtol=0, atol=1e-4)
