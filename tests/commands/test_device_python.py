"""The Python package gives the program's results."""

import shutil

import h5py
import numpy as np
import pytest
from conftest import DEVICE, run
from python_package import OPTIONS, assert_same_bits, chirpsieve, strain_of
from search_files import CUTOFF, NOISE, RATE, SOLAR_SECONDS, START, Job, flags, mass_of

WHITE = ([1, RATE], [2 * NOISE**2 / RATE] * 2)
RANGES = {"min_mass1": 30, "max_mass1": 40, "min_mass2": 30, "max_mass2": 40}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's a search")
    return Job(folder, seconds=100, templates=6, signals=[(3, 50.3, 15)], snr_threshold=4)


def search(job, strain=None, bank=None, **changes):
    options = OPTIONS | {"snr_threshold": 4} | changes
    return chirpsieve.search(strain or strain_of(job.samples), bank or job.bank, **options)


def test_triggers_are_the_programs_from_files_and_from_arrays(job, tmp_path):
    theirs = job.triggers()
    from_file = chirpsieve.read_triggers(job.output)
    assert all(from_file[name].tobytes() == theirs[name].tobytes() for name in theirs)
    masses = mass_of(np.arange(6))
    bank = {"mass1": masses, "mass2": list(masses), "template_hash": range(6)}
    cut = 40 * RATE + 7
    halves = [strain_of(job.samples[cut:], start=START + cut / RATE), strain_of(job.samples[:cut])]
    assert_same_bits(search(job, halves, bank), from_file)

    ours = search(job, job.strain, output=tmp_path / "ours.hdf")
    assert_same_bits(ours, from_file)
    saved = chirpsieve.read_triggers(tmp_path / "ours.hdf")
    assert_same_bits(saved, from_file)
    assert_same_bits(saved["provenance/inputs"], from_file["provenance/inputs"])
    assert_same_bits(chirpsieve.search(job.strain, job.bank, **from_file.options), from_file)


def test_side_files_and_psds_apply_to_arrays(job, tmp_path):
    files = {
        "gating_file": f"{START + 30} 0.5 0.5",
        "injection_file": f"model,gps_time,mass1,mass2,snr\nTaylorF2,{START + 70},5,5,30",
        "psd_file": "\n".join(f"{f} {psd!r}" for f, psd in zip(*WHITE, strict=True)),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    paths = {name: tmp_path / name for name in files}
    job.run(**paths)
    theirs = chirpsieve.read_triggers(job.output)
    assert_same_bits(search(job, **paths), theirs)
    assert_same_bits(search(job, **paths | {"psd_file": None, "psd": WHITE}), theirs)


def test_a_psd_for_a_detector_without_strain_is_warned_of(job, caplog):
    psd = {"H1": WHITE, "V1": WHITE}
    chirpsieve.detect(job.strain, {"mass1": [30], "mass2": [30]}, psd=psd, device=DEVICE)
    assert "PSD of V1 is not used" in caplog.text and "PSD of H1" not in caplog.text


def test_snr_series_is_the_plain_matched_filter(job):
    """Three segments of 32 s, each 22 s after the last, in double precision."""
    samples, mass = job.samples[: 76 * RATE], mass_of(3)
    options = OPTIONS | {"pad_data": 0, "strain_high_pass": None, "psd_inverse_length": None}
    options |= {"chunk_length": None, "psd": WHITE}
    series = chirpsieve.snr_series(strain_of(samples), {"mass1": mass, "mass2": mass}, **options)

    f = np.fft.fftfreq(32 * RATE, 1 / RATE)
    total = 2 * mass * SOLAR_SECONDS
    band = (f >= CUTOFF) & (f < 1 / (6**1.5 * np.pi * total))
    phase = 3 / 32 * (np.pi * total * f[band]) ** (-5 / 3) - np.pi / 4
    h = np.zeros(f.size, complex)
    h[band] = -(f[band] ** (-7 / 6)) * np.exp(-1j * phase)
    h *= np.sqrt(2 * f.size) / NOISE / np.linalg.norm(h)
    segments = (samples[first * RATE :][: f.size] for first in (0, 22, 44))
    plain = [np.fft.ifft(np.fft.fft(data) * h.conj())[8 * RATE : 30 * RATE] for data in segments]

    np.testing.assert_array_equal(series["time"], START + 8 + np.arange(66 * RATE) / RATE)
    np.testing.assert_allclose(np.asarray(series), np.concatenate(plain), rtol=0, atol=2e-5)


@pytest.mark.parametrize("model", ["SPAtmplt", "IMRPhenomD"])
def test_triggers_lie_on_the_snr_series(job, model):
    triggers = search(job, approximant=model, order=-1)
    own = triggers[triggers["template_id"] == 3]
    series = chirpsieve.snr_series(job.strain, own[0], **triggers.options)
    peaks = series[np.searchsorted(series["time"], own["end_time"])]
    assert len(own) > 5
    np.testing.assert_array_equal(peaks["time"], own["end_time"])
    np.testing.assert_allclose(peaks["snr"], own["snr"] * np.exp(1j * own["coa_phase"]), rtol=1e-3)


def test_banks_and_candidates_are_the_programs(tmp_path):
    signal = tmp_path / "signal.csv"
    signal.write_text(f"model,gps_time,mass1,mass2,distance\nIMRPhenomD,{START + 40},36,33,1500\n")
    run("simulate", *flags({"output_dir": tmp_path, "detectors": ["H1", "L1"], "duration": 64}),
        "--sample-rate", 1024)  # fmt: skip
    paths = sorted(tmp_path.glob("*.hdf5"))
    strain = chirpsieve.read_strain(paths)
    with h5py.File(paths[1]) as file:
        np.testing.assert_array_equal(strain["L1"].samples, file["strain/Strain"])

    common = {"device": DEVICE, "threads": 1}
    placing = RANGES | common | {"high_frequency_cutoff": 512}
    run("bank", "place", *flags(placing), "--strain-files", *paths, "--output", tmp_path / "b.hdf")
    bank = chirpsieve.place_bank(strain, **placing, output=tmp_path / "ours.hdf")
    assert_same_bits(bank, chirpsieve.read_bank(tmp_path / "b.hdf"))
    assert_same_bits(bank, chirpsieve.read_bank(tmp_path / "ours.hdf"))
    assert_same_bits(bank, chirpsieve.place_bank(psd=bank["noise"], **placing))

    options = common | {"slides": 20, "injection_file": signal, "snr_threshold": 4}
    files = {"strain_files": paths, "bank_file": tmp_path / "b.hdf", "output": tmp_path / "c.hdf"}
    run("detect", *flags(options | files))
    theirs = chirpsieve.read_candidates(tmp_path / "c.hdf")
    with h5py.File(tmp_path / "c.hdf") as file:
        assert theirs["L1_snr"].tobytes() == file["candidates/L1/snr"][:].tobytes()
    outputs = {"output": tmp_path / "ours.hdf"}
    if shutil.which("gnuplot"):
        outputs["report"] = tmp_path / "ours.html"
    for ours in (
        chirpsieve.detect(strain, bank, **options),
        chirpsieve.detect(paths, files["bank_file"], **options, **outputs),
        chirpsieve.read_candidates(outputs["output"]),
    ):
        assert_same_bits(ours, theirs)
        assert_same_bits(ours["injections"], theirs["injections"])
        assert_same_bits(ours["background"], theirs["background"])
        assert ours.options == theirs.options
    assert theirs["injections"]["stat"][0] > theirs["stat"][0]
    if "report" in outputs:
        assert "<img" in outputs["report"].read_text()


def test_detect_reports_the_progress_of_both_passes(job):
    shares = []
    bank = {"mass1": [30], "mass2": [30]}
    chirpsieve.detect(job.strain, bank, device=DEVICE, progress=shares.append)
    assert shares.count(0) == shares.count(1) == 2
