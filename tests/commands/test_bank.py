"""Banks as h5py and spreadsheets write them. Options are tested in unit/io/test_bank.c."""

import hashlib

import h5py
import numpy as np
import pytest
from search_files import (
    CUTOFF,
    NOISE,
    RATE,
    SOLAR_SECONDS,
    Job,
    assert_same_triggers,
    chirp,
    mass_of,
    write_strain,
)

ROWS = 4
MASSES = mass_of(100 * np.arange(ROWS))


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path, seconds=64, templates=ROWS, signals=[(0, 30, 15)], mode="direct")


def write_columns(path, **columns):
    with h5py.File(path, "w") as file:
        for name, values in ({"mass1": MASSES, "mass2": MASSES} | columns).items():
            file[name] = values


def compress(path, rows, method="inline_linear"):
    """Stores the Newtonian chirps that the job's TaylorF2 at order 0 makes."""
    with h5py.File(path, "a") as file:
        for row in rows:
            total = 2 * MASSES[row] * SOLAR_SECONDS
            f = np.geomspace(CUTOFF, 1 / (6**1.5 * np.pi * total), 3000)
            group = file.create_group(f"compressed_waveforms/{row}")
            group["sample_points"] = f
            group["amplitude"] = f ** (-7 / 6)
            group["phase"] = 1.25 * np.pi - 3 / 32 * (np.pi * total * f) ** (-5 / 3)
            group.attrs["interpolation"] = method


def loudest(triggers):
    return {name: column[np.argmax(triggers["snr"])] for name, column in triggers.items()}


@pytest.mark.parametrize("types", [("f4", "f4"), ("f4", "f8"), (">f8", ">f8")])
def test_hashes_are_derived_from_the_values_as_stored(job, types):
    mass1, mass2 = (MASSES.astype(kind) for kind in types)
    write_columns(job.bank, mass1=mass1, mass2=mass2)
    digest = hashlib.blake2b(np.array((mass1[0], mass2[0])).tobytes(), digest_size=8).digest()
    assert loudest(job.triggers())["template_hash"] == np.frombuffer(digest, "<i8")[0]


def test_a_text_bank_gives_the_same_triggers(job):
    write_columns(job.bank, approximant=[b"TaylorF2"] * ROWS)
    text = job.folder / "bank.csv"
    rows = [f"{mass};{mass};TaylorF2".replace(".", ",") for mass in MASSES]
    text.write_text("\r\n".join(["My bank", "Mass 1;Mass 2;Approximant", *rows]))
    expected = job.triggers(approximant=None)
    assert_same_triggers(job.triggers(approximant=None, bank_file=text), expected)


def test_compressed_waveforms_stand_in_for_a_model_that_is_not_available(job):
    write_columns(job.bank, template_hash=np.arange(ROWS))
    expected = loudest(job.triggers())
    compress(job.bank, range(ROWS))
    found = loudest(job.triggers(approximant="Unpublished", use_compressed_waveforms=True))
    assert found["end_time"] == expected["end_time"]
    assert found["snr"] == pytest.approx(expected["snr"], rel=1e-3)
    assert found["coa_phase"] == pytest.approx(expected["coa_phase"], abs=0.01)
    assert "'Unpublished'" in job.run(status=2, approximant="Unpublished").stderr


def store_spectrum(job, spectrum, seconds):
    """One template, with a sample in every bin."""
    bins = np.arange(CUTOFF * seconds, 400 * seconds)
    write_columns(job.bank, mass1=[5], mass2=[5], template_hash=[0], eccentricity=[0.2])
    with h5py.File(job.bank, "a") as file:
        group = file.create_group("compressed_waveforms/0")
        group["sample_points"] = bins / seconds
        group["amplitude"] = abs(spectrum[bins]) / abs(spectrum[bins]).max()
        group["phase"] = np.unwrap(np.angle(spectrum[bins]))
        group.attrs["interpolation"] = "inline_linear"
    job.settings["use_compressed_waveforms"] = True


@pytest.mark.parametrize("mode", ["direct", None])
def test_a_waveform_whose_harmonics_beat_is_followed(job, mode):
    signal = chirp(64, 5, 0, 1000) + chirp(64, 4.2, 0, 500)
    spectrum = np.fft.rfft(signal)
    spectrum[400 * 64 :] = 0
    signal = np.fft.irfft(spectrum)
    store_spectrum(job, spectrum, 64)
    write_strain(job.strain, job.samples + np.roll(signal, 45 * RATE))
    psd = job.folder / "psd.txt"
    psd.write_text(f"1 {2 * NOISE**2 / RATE}\n{RATE} {2 * NOISE**2 / RATE}\n")
    options = {"psd_file": psd, "psd_segment_length": None, "psd_segment_stride": None}
    found = loudest(job.triggers(mode=mode, snr_threshold=500, psd_inverse_length=None, **options))
    assert found["snr"] == pytest.approx(np.linalg.norm(signal) / NOISE, rel=4e-3)


def test_a_waveform_that_no_table_follows_is_refused(job):
    store_spectrum(job, np.exp(6j * np.random.default_rng(1).random(400 * 512)), 512)
    options = {
        "segment_length": 512,
        "chunk_length": None,
        "allow_zero_padding": True,
        "dry_run": True,
    }
    assert "too rough" in job.run(status=2, **options).stderr


def test_ranks_divide_the_checks_of_a_bank(job):
    write_columns(job.bank, template_hash=np.arange(ROWS))
    compress(job.bank, [0, 3])
    job.settings["use_compressed_waveforms"] = True
    assert_same_triggers(job.triggers(ranks=3), job.triggers())
    with h5py.File(job.bank, "a") as file:
        file["compressed_waveforms/3/phase"][5] = np.nan
    assert job.run(status=2, ranks=3).stderr.count("template 3") == 1


def test_a_partly_compressed_bank_says_so(job):
    write_columns(job.bank, template_hash=np.arange(ROWS))
    compress(job.bank, [1])
    said = job.run(use_compressed_waveforms=True, dry_run=True).stderr
    assert "no compressed waveform for 3 of its 4 templates" in said


def test_unusable_compressed_waveforms_are_refused(job):
    write_columns(job.bank, template_hash=np.arange(ROWS))
    compress(job.bank, [0], method="cubic")
    job.settings["use_compressed_waveforms"] = True
    assert "'cubic' is not supported" in job.run(status=2).stderr
    job.settings["waveform_decompression_method"] = "inline_linear"
    assert "starts at 40 Hz" in job.run(status=2, low_frequency_cutoff=35).stderr
    with h5py.File(job.bank, "a") as file:
        file["compressed_waveforms/0/phase"][5] = np.nan
    assert "compress the bank again" in job.run(status=2).stderr


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"spin1z": [0.1]}, "spin1z has 1 values but mass1 has 4"),
        ({"spin2z": [0, 0, np.nan, 0]}, "template 2"),
        ({"mass2": [b"heavy"] * ROWS}, "mass2"),
        ({"mass1": np.empty(0), "mass2": np.empty(0)}, "no templates"),
        ({"mass1": np.ones(ROWS), "template_hash": np.arange(ROWS)}, "--segment-start-pad"),
    ],
)
def test_unusable_banks_are_refused(job, columns, words):
    write_columns(job.bank, **columns)
    assert words in job.run(status=2).stderr


def test_a_bank_that_claims_too_many_templates_is_refused_unread(job):
    with h5py.File(job.bank, "w") as file:
        for name in "mass1", "mass2":
            file.create_dataset(name, (10**11,), "f8", chunks=(1024,))
    assert "the limit is 100000000" in job.run(status=2).stderr


def test_a_pad_without_room_for_the_psds_ringing_is_a_warning(job):
    assert "the inverse PSD rings" in job.run(segment_start_pad=3, dry_run=True).stderr
