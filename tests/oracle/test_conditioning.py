"""Conditioning options that the reference cases leave out, and frames that LAL wrote."""

import subprocess

import h5py
import lal
import lalframe
import numpy as np
import pytest
from pycbc import strain, types

from tests.commands.conftest import command_line
from tests.oracle.conftest import column, run
from tests.oracle.test_inspiral import OPTIONS, START, search_both, share_within, simulate  # noqa: F401

VARIATION = """--psdvar-segment 8 --psdvar-short-segment 0.25 --psdvar-long-segment 128
    --psdvar-psd-duration 8 --psdvar-psd-stride 4 --psdvar-low-freq 30 --psdvar-high-freq 480"""


@pytest.mark.parametrize(
    "options",
    [
        f"--psd-estimation median-mean --psd-num-segments 31 --strain-high-pass 10 {VARIATION}",
        "--psd-estimation mean --invpsd-trunc-method hann --gating-file {gates} --sample-rate 1024",
    ],
)
def test_estimates_gates_and_variation(tmp_path, search_both, options):  # noqa: F811
    gates = tmp_path / "gates.txt"
    np.savetxt(gates, [[START + 50.3, 0.3, 0.2], [START + 9, 0.5, 0.5], [START + 170.123, 0.1, 1]])
    both = search_both(
        simulate(tmp_path, *"--glitch-snr 500 --glitch-interval 37.1".split()),
        *"--snr-threshold 4.2 --autogating-threshold 25 --autogating-max-iterations 3".split(),
        *options.format(gates=gates).split(),
    )
    assert share_within(*both("snr"), 0.001) == 1
    if "psdvar" in options:
        assert share_within(*both("psd_var_val"), 0.01) == 1


def test_autogating_finds_the_same_faint_peaks_in_real_strain(tmp_path, reference, case_options):
    """Peaks this close to the threshold and to each other test the whitening itself."""
    options = case_options("triggers/L1-GW150914.hdf")
    with h5py.File(reference / options[1]) as file:
        raw = types.TimeSeries(file["strain/Strain"][:], delta_t=1 / 4096, epoch=1126259446)
    filtered = strain.strain.resample_to_delta_t(strain.strain.highpass(raw, 15), 1 / 2048, "ldas")
    expected = strain.detect_loud_glitches(
        (filtered * 2.0**69).astype(np.float32),
        low_freq_cutoff=15,
        threshold=3.2,
        cluster_window=0.1,
        corrupt_time=5,
    )
    bank, output = tmp_path / "bank.csv", tmp_path / "ours.hdf"
    bank.write_text("mass1,mass2\n30,25\n")
    options += "--autogating-threshold 3.2 --autogating-cluster 0.1 --autogating-pad 1".split()
    options += "--autogating-width 0.01 --autogating-taper 0.01".split()
    run("search", *options, "--bank-file", bank, "--output", output, cwd=reference)
    assert len(expected) > 30
    times = np.array([float(time) for time in expected])
    np.testing.assert_allclose(column(output, "L1/gating/auto/time"), times, rtol=0, atol=1e-6)


def write_frames(path, samples, starts, seconds):
    """Several frames in one file, each with GWOSC's second channel."""
    file = lalframe.FrameUFrFileOpen(str(path), "w")
    for start in starts:
        frame = lalframe.FrameNew(lal.LIGOTimeGPS(START + start), seconds, "test", 1, start, 0)
        for name in ("H1:STRAIN", "H1:DQMASK"):
            part = samples[start * 4096 : (start + seconds) * 4096]
            series = types.TimeSeries(part, delta_t=1 / 4096, epoch=START + start).lal()
            series.name = name
            lalframe.FrameAddREAL8TimeSeriesProcData(frame, series)
        lalframe.FrameUFrameHWrite(file, frame)
    del file  # closing writes the table of contents
    return path


def test_frames_give_the_triggers_of_the_same_strain_in_hdf5(tmp_path):
    source = simulate(tmp_path)
    samples = column(source, "strain/Strain")
    frames = [
        write_frames(tmp_path / "late part.gwf", samples, [112, 140, 196, 224, 252, 280, 308], 28),
        write_frames(tmp_path / "early.gwf", samples, [0], 112),
    ]
    bank, segments = tmp_path / "bank.csv", tmp_path / "segments.txt"
    bank.write_text("mass1,mass2\n30,25\n")
    np.savetxt(segments, START + np.array([[0, 168], [196, 336]]))
    options = ["search", *OPTIONS[2:], "--bank-file", bank, "--snr-threshold", 3.5, "--output"]
    framed, plain = tmp_path / "framed.hdf", tmp_path / "plain.hdf"
    arguments = command_line(*options, framed, "--frame-files", *frames)
    log = subprocess.run(arguments, capture_output=True, text=True).stderr
    if "install libframel" in log:
        pytest.skip("this build has no libframel")
    assert f"{START + 168} to {START + 196}" in log
    run(*options, plain, "--frame-files", source, "--segment-file", segments)
    assert len(column(plain, "H1/snr")) > 10
    assert np.array_equal(column(framed, "H1/snr"), column(plain, "H1/snr"))

    options += [framed, "--frame-files", *frames]
    assert "H1:STRAIN" in run(*options, "--channel-name", "H1:OTHER", status=2).stderr
    whole = frames[1].read_bytes()
    frames[1].write_bytes(whole[: len(whole) // 2])
    assert "damaged" in run(*options, status=2).stderr
    for place in np.random.default_rng(1).integers(40, [400] * 5 + [len(whole)] * 5):
        frames[1].write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        assert "checksum" in run(*options, status=2).stderr
