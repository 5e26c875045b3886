"""Strain that would give false triggers or none: bands without noise, and overflow."""

import numpy as np
import pytest
from strain_files import FLAT_PSD, RATE, START, Search, noise, write_gwosc

STRAIN = noise(120)
FREQUENCIES = np.fft.rfftfreq(len(STRAIN), 1 / RATE)
GATING = "--autogating-threshold 8 --autogating-pad 2".split()
VARIATION = """--psdvar-segment 8 --psdvar-short-segment 0.25 --psdvar-long-segment 100
    --psdvar-psd-duration 4 --psdvar-psd-stride 2 --psdvar-low-freq 30 --psdvar-high-freq 240"""


@pytest.fixture
def search(tmp_path):
    return Search(tmp_path)


def inject(folder, distance):
    path = folder / "injections.csv"
    path.write_text(
        f"model,gps_time,mass1,mass2,distance\nIMRPhenomD,{START + 60},30,25,{distance}"
    )
    return ["--injection-file", path]


@pytest.mark.parametrize(
    "missing, options, words",
    [
        ((0, 0), "--strain-low-pass 150", "to 256 Hz"),
        ((0, 0), "--strain-high-pass 60", "from 30 to"),
        ((200, 256), "", "to 256 Hz"),
        ((0, 45), "", "from 30 to 4"),
        ((56, 64), "", "from 5"),
    ],
)
def test_bands_without_noise_are_not_searched(tmp_path, search, missing, options, words):
    spectrum = np.fft.rfft(STRAIN) * ((FREQUENCIES < missing[0]) | (FREQUENCIES > missing[1]))
    files = [write_gwosc(tmp_path / "filtered.h5", np.fft.irfft(spectrum))]
    found = search.triggers(files, *options.split(), *GATING, *VARIATION.split())
    assert len(found) > 10 and found[:, 1].max() < 6
    assert search.log.count("next to no noise") == 1 and words in search.log
    assert len(search.column("H1/gating/auto/time")) == 0
    assert np.median(search.column("H1/psd_var_val")) == pytest.approx(1, abs=0.15)
    # The template's norm is that of the band that is left, so signals keep their distances.
    whole = search.column("H1/sigmasq")[0]
    search.triggers([write_gwosc(tmp_path / "whole.h5", STRAIN)])
    assert 0.3 < whole / search.column("H1/sigmasq")[0] < 1.1
    assert "warning" not in search.log


def test_a_psd_file_with_an_empty_band(tmp_path, search):
    frequencies = np.arange(RATE // 2 + 1.0)
    np.savetxt(tmp_path / "psd.txt", np.c_[frequencies, FLAT_PSD * 1e-12 ** (frequencies > 200)])
    files = [write_gwosc(tmp_path / "strain.h5", STRAIN)]
    assert search.triggers(files, "--psd-file", tmp_path / "psd.txt")[:, 1].max() < 6
    assert "psd.txt has next to no noise" in search.log


def test_few_periodograms_are_not_taken_for_empty_bands(tmp_path, search):
    files = [write_gwosc(tmp_path / "strain.h5", STRAIN)]
    for count in (1, 4):
        search.triggers(files, "--psd-segment-length", 8, "--psd-num-segments", count)
        assert "next to no noise" not in search.log


def test_a_mean_that_a_glitch_lifts_has_no_empty_bands(tmp_path, search):
    times = np.arange(len(STRAIN)) / RATE - 60.5
    glitch = 1e-17 * np.exp(-((times / 0.01) ** 2)) * np.cos(2 * np.pi * 170 * times)
    files = [write_gwosc(tmp_path / "strain.h5", STRAIN + glitch)]
    search.run(files, ["--psd-estimation", "mean"])
    assert "next to no noise" not in search.log
    search.run(files, ["--psd-estimation", "mean", "--strain-high-pass", 60])
    assert "next to no noise" in search.log


def test_what_would_overflow_is_refused(tmp_path, search):
    files = [write_gwosc(tmp_path / "strain.h5", STRAIN)]
    psd = tmp_path / "psd.txt"

    def flat(level):
        psd.write_text(f"1 {level}\n1000 {level}\n")
        return ["--psd-file", psd]

    loudest = [
        search.triggers(files, *flat(FLAT_PSD), *inject(tmp_path, d))[:, 1].max()
        for d in (1e-1, 1e-6)
    ]
    assert loudest[1] / loudest[0] == pytest.approx(1e5, rel=1e-3)
    assert np.isfinite(search.column("H1/sigmasq")).all()
    scaled = [*inject(tmp_path, 1000), "--injection-scale-factor"]
    assert "would overflow" in search.refusal(files, *flat(FLAT_PSD), *scaled, 1e-13)
    assert "--injection-scale-factor" in search.refusal(files, *scaled, 1e-30)
    assert "would overflow" in search.refusal(files, *flat(1e-60))
    assert "too small for strain" in search.refusal(files, *flat(1e-70))
    assert "would overflow" in search.refusal(files, "--normalize-strain", 1e14)
