"""chirpsieve simulate: the noise's statistics, continuity, injections and refusals."""

import csv
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import run
from scipy import signal, stats

START = 1_000_000_000
RATE = 1024
FLAT_PSD = 4e-46
HEADER = "model,gps_time,mass1,mass2"


def simulate(folder, *options, duration=64, rate=RATE):
    """Each detector's strain, joined from the files that the program names."""
    arguments = ["--output-dir", folder, "--duration", duration, "--sample-rate", rate]
    strain = {}
    for path in run("simulate", *arguments, *options).stdout.splitlines():
        with h5py.File(path) as file:
            parts = strain.setdefault(file["meta/Detector"].asstr()[()], [])
            parts.append(file["strain/Strain"][:])
    return {detector: np.concatenate(parts) for detector, parts in strain.items()}


def write(path, text):
    path.write_text(text)
    return path


@pytest.fixture
def flat(tmp_path):
    return ["--psd-file", write(tmp_path / "flat.txt", f"1 {FLAT_PSD}\n4096 {FLAT_PSD}\n")]


def flat_snr(strain, low_frequency=0):
    spectrum = np.fft.rfft(strain)[np.fft.rfftfreq(len(strain), 1 / RATE) >= low_frequency]
    return np.sqrt(4 * np.sum(np.abs(spectrum) ** 2) / (FLAT_PSD * RATE * len(strain)))


def test_noise_has_the_psd_and_is_gaussian_steady_and_independent(tmp_path):
    asd = write(tmp_path / "asd.csv", "frequency;ASD\n10;1e-20\n100;1e-22\n1000;1e-22\n")
    strain = simulate(tmp_path, "--asd-file", asd, "--detectors", "H1,l1", duration=1024)
    frequencies, psd = signal.welch(strain["H1"], RATE, nperseg=4 * RATE, detrend=False)
    ratio = psd / (1e-22 * np.maximum(100 / np.maximum(frequencies, 1), 1) ** 2) ** 2
    for low in range(12, 500, 20):
        assert np.mean(ratio[4 * low : 4 * (low + 10)]) == pytest.approx(1, abs=0.04)
    assert psd[frequencies < 7].max() < 1e-4 * psd[44]

    high_pass = signal.butter(8, 100, "high", fs=RATE, output="sos")
    white = {name: signal.sosfiltfilt(high_pass, series * 1e21) for name, series in strain.items()}
    assert abs(stats.kurtosis(white["H1"])) < 0.03
    assert abs(np.corrcoef(white["H1"], white["L1"])[0, 1]) < 0.005
    power_by_second = np.mean(white["H1"].reshape(-1, 32, RATE) ** 2, axis=(0, 2))
    assert power_by_second == pytest.approx(power_by_second.mean(), rel=0.04)


def test_strain_depends_only_on_seed_detector_and_time(tmp_path):
    rows = f"{HEADER},snr\nTaylorF2,{START + 50},3,3,30\nIMRPhenomD,{START + 49},20,20,30\n"
    options = ["--injection-file", write(tmp_path / "in.csv", rows), "--glitch-snr", 50]
    whole = simulate(tmp_path, *options, "--threads", 1, duration=100)["H1"]
    options += ["--threads", 3, "--gps-start-time", START + 19, "--file-length", 13]
    pieces = simulate(tmp_path, *options, "--detectors", "V1", "H1", duration=60)["H1"]
    assert np.array_equal(pieces, whole[19 * RATE : 79 * RATE])
    assert not np.any(simulate(tmp_path, *options, "--seed", 1, duration=60)["H1"] == pieces)


def test_files_have_the_gwosc_layout(tmp_path):
    simulate(tmp_path, "--gps-start-time", 1126259446, duration=32, rate=4096)
    with h5py.File(tmp_path / "H-H1_SIM_4KHZ-1126259446-32.hdf5") as file:
        strain = file["strain/Strain"]
        assert (strain.dtype, strain.shape) == (np.float64, (32 * 4096,))
        assert (strain.attrs["Xstart"], strain.attrs["Xspacing"]) == (1126259446, 1 / 4096)
        assert file["meta/UTCstart"][()] == b"2015-09-14T09:50:29"
        assert list(file["quality/simple/DQmask"]) == [127] * 32


def test_a_network_snr_is_shared_out_and_its_table_reads_back(tmp_path, flat):
    rows = (
        f"{HEADER},ra,dec,inclination,polarization,snr\nIMRPhenomD,{START + 40.3},9,7,1,.5,1,2,25"
    )
    options = [*flat, "--no-noise", "--detectors", "H1", "L1", "V1", "--injection-file"]
    listed = tmp_path / "out.csv"
    strain = simulate(tmp_path, *options, write(tmp_path / "in.csv", rows), "--csv", listed)
    (row,) = csv.DictReader(listed.read_text().splitlines())
    snrs = {name: flat_snr(series, 20) for name, series in strain.items()}
    assert np.linalg.norm(list(snrs.values())) == pytest.approx(25, rel=1e-3)
    for name, series in simulate(tmp_path, *options, listed).items():
        assert float(row[f"{name}_snr"]) == pytest.approx(snrs[name], rel=1e-3)
        assert np.abs(series - strain[name]).max() < 1e-9 * np.abs(series).max()


def test_glitches_come_once_an_interval_with_their_snr(tmp_path, flat):
    options = ["--no-noise", "--glitch-snr", 1000, "--glitch-interval", 20, "--detectors", "H1,L1"]
    strain = simulate(tmp_path, *flat, *options, duration=100)
    intervals = {name: series.reshape(5, -1) for name, series in strain.items()}
    assert [flat_snr(part) for part in intervals["H1"]] == pytest.approx([1000] * 5, rel=1e-3)
    assert not np.any(intervals["H1"].argmax(axis=1) == intervals["L1"].argmax(axis=1))


def test_the_reference_injections_are_those_in_the_reference_strain(tmp_path, reference):
    folder, listed = reference / "simulated", tmp_path / "out.csv"
    options = ["--no-noise", "--injection-file", folder / "injections.csv", "--csv", listed]
    ours = simulate(tmp_path, *options, duration=512, rate=2048)["H1"]
    rows = list(csv.DictReader(listed.read_text().splitlines()))
    assert [float(row["H1_snr"]) for row in rows] == pytest.approx(
        [20, 10, 7, 18, 12, 1000], rel=0.01
    )
    with h5py.File(folder / "H-H1_SIM_2-1000000000-512.hdf5") as file:
        theirs = file["strain/Strain"][:].astype(np.float64)
    frequencies, psd = signal.welch(theirs, 2048, nperseg=8192, average="median")
    bins = np.fft.rfftfreq(len(ours), 1 / 2048)
    weights = (bins > 27) / np.interp(bins, frequencies, psd)
    for end in 170.3, 200.45:
        alone = np.where(abs(np.arange(len(ours)) / 2048 - end + 12) < 13, ours, 0)
        spectrum = np.fft.rfft(alone)
        overlap = np.sum(weights * np.fft.rfft(theirs) * spectrum.conj())
        assert abs(overlap) / np.sum(weights * abs(spectrum) ** 2) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    "rows, words",
    [
        (f"{HEADER}\nTaylorF2,{START},1,1", "line 2: give the injection a distance or an snr"),
        (f"{HEADER},snr\nTaylorF2,{START},-1,1,9", 'line 2, column mass1, value "-1"'),
        (f"{HEADER},snr\nEOB,{START},1,1,9", "EOB"),
        (f"{HEADER},snr,ra\nTaylorF2,{START},1,1,9,1", "column dec"),
        (f"{HEADER},snr,ra,dec\nTaylorF2,{START},1,1,9,120,30", "column ra"),
        (f"{HEADER},snr,spin1x\nIMRPhenomD,{START},9,9,9,0.5", "aligned-spin"),
        (f"{HEADER},snr,f_lower\nTaylorF2,{START},1,1,9,2", "raise f_lower"),
        (f"{HEADER},snr\nTaylorF2,{START},900,900,9", "no power"),
        (f"{HEADER},snr,detector\nTaylorF2,{START},1,1,9,X9", "column detector"),
    ],
)
def test_bad_injections_are_refused_before_anything_is_written(tmp_path, rows, words):
    options = ["--duration", 8, "--injection-file", write(tmp_path / "in.csv", rows)]
    assert words in run("simulate", "--output-dir", tmp_path / "out", *options, status=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "options, words",
    [
        (["--detectors", "H1", "h1"], "twice"),
        (["--detectors", "Q1"], "Q1"),
        (["--psd-model", "aLIGOZeroDetHighPower", "--psd-file", "x"], "only one"),
        (["--low-frequency-cutoff", 3000], "no power"),
        (["--output-dir", Path("no", "such", "folder")], "cannot make the folder"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, words):
    arguments = ["simulate", "--output-dir", ".", "--duration", 8, *options]
    assert words in run(*arguments, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())
