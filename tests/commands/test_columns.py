"""The same bank or injection in each format and under each family's names."""

import gzip
import hashlib

import h5py
import numpy as np
import pytest
from coinc_files import coinc, save_triggers, with_signals
from conftest import run
from ligolw_files import write_xml
from search_files import RATE, START, Job, assert_same_triggers, chirp

SPINS = [0.25, -0.5]


@pytest.fixture
def job(tmp_path):
    return Job(
        tmp_path, seconds=64, signals=[(0, 30, 15)], mode="direct", order=None, snr_threshold=4
    )


def write_hdf(path, static=(), **columns):
    with h5py.File(path, "w") as file:
        file.update(columns)
        file.attrs.update(static)
    return path


def test_a_bank_is_the_same_in_every_format(job):
    masses, spins = np.float32([5.1, 7.3]), np.float32(SPINS)
    zeros = dict.fromkeys(
        ["inclination", "spin1x", "spin1y", "spin2x", "spin2y", "spin2z"], np.zeros(2, "f4")
    )
    job.settings["enable_bank_start_frequency"] = True
    write_hdf(job.bank, mass1=masses, mass2=masses, spin1z=spins, f_lower=[41, 45], **zeros)
    expected = job.triggers()
    hashed = np.float32([5.1, 5.1, 0, 0, 0, 0.25, 0, 0, 0]).tobytes()
    assert expected["template_hash"][0].tobytes() == hashlib.blake2b(hashed, digest_size=8).digest()

    write_hdf(job.bank, Mass_1=masses, M2=masses, chi_1=spins, F_LOW=[41, 45], **zeros)
    assert_same_triggers(job.triggers(), expected)

    unused = dict.fromkeys(["alpha3", "spin1x", "spin1y", "spin2x", "spin2y", "spin2z", "eta"], 0.0)
    rows = [
        {"mass1": mass, "mass2": mass, "spin1z": spin, "alpha6": start, "ifo": "H1"} | unused
        for mass, spin, start in zip([5.1, 7.3], SPINS, [41.0, 45.0], strict=True)
    ]
    xml = write_xml(job.folder / "bank.xml.gz", sngl_inspiral=rows)
    assert_same_triggers(job.triggers(bank_file=xml), expected)


@pytest.mark.parametrize(
    ("columns", "status", "words"),
    [
        ({"spinz1": SPINS}, 0, "warning: BANK: these columns are not used: spinz1"),
        ({"phase_order": [-1, 7], "amp_order": [0, 0], "Gamma0": SPINS}, 0, ""),
        ({"phase_order": [b"4", b"4"]}, 2, "give --order 4"),
        ({"spin_order": [-1, 0]}, 2, "template 1 (masses 7 and 5): spin_order is 0"),
        ({"amplitude_order": [2, 2]}, 2, "amplitude_order is 2"),
        ({"Iota": [0, 1]}, 2, "Iota is 1"),
        ({"a_1": [0.5, 0.5], "tilt_1": [0, 1]}, 2, "the spin in the orbit's plane is 0.42"),
        ({"dquad_mon2": [0, 3]}, 2, "dquad_mon2 would change"),
    ],
)
def test_a_banks_column_is_never_dropped_in_silence(job, columns, status, words):
    write_hdf(job.bank, mass1=[6, 7], mass2=[5, 5], **columns)
    said = job.run(status=status, dry_run=True).stderr.replace(str(job.bank), "BANK")
    assert words in said and (words or "not used" not in said)


def test_coinc_takes_masses_from_any_bank(tmp_path):
    digest = hashlib.blake2b(np.float32([30, 20, 0.5]).tobytes(), digest_size=8).digest()
    signal = with_signals({}, [100], [8], np.frombuffer(digest, "<i8")[0])
    files = [
        save_triggers(tmp_path / f"{name}.hdf", name, signal, [(0, 1000)]) for name in ("H1", "L1")
    ]
    bank = write_xml(tmp_path / "bank.xml", sngl_inspiral=[{"m1": 30.0, "m2": 20.0, "chi1": 0.5}])
    (found,) = coinc(tmp_path, *files, "--bank-file", bank)
    assert [found[name] for name in ("mass1", "mass2", "spin1z", "spin2z")] == [30, 20, 0.5, 0]


def injected(path, status=0):
    options = ["--no-noise", "--duration", 16, "--sample-rate", RATE, "--threads", 1]
    options += ["--output-dir", path.parent, "--injection-file", path]
    result = run("simulate", *options, status=status)
    if status:
        return result.stderr
    assert "warning" not in result.stderr
    with h5py.File(result.stdout.strip()) as file:
        return file["strain/Strain"][:] * 1e21


def test_an_injection_is_the_same_in_every_format(tmp_path):
    common = {"mass1": 9.0, "mass2": 6.0, "spin1z": 0.25, "distance": 300.0, "f_lower": 30.0}
    common |= {"inclination": 2.0, "polarization": 0.5, "coa_phase": 1.0}
    pycbc = common | {"tc": START + 12.25, "ra": 3.0, "dec": -0.5}
    static = {"approximant": "TaylorF2", "phase_order": 5}
    columns = {name: [value] for name, value in pycbc.items()}
    expected = injected(write_hdf(tmp_path / "pycbc.hdf", static, **columns))

    row = common | {"waveform": "TaylorF2twoPointFivePN", "longitude": 3.0, "latitude": -0.5}
    row |= {"geocent_end_time": START + 12, "geocent_end_time_ns": 250_000_000, "amp_order": -1}
    bilby = tmp_path / "bilby.dat.gz"
    bilby.write_bytes(
        gzip.compress(
            b"total_mass mass_ratio a_1 tilt_1 luminosity_distance minimum_frequency theta_jn psi "
            b"phase geocent_time ra dec waveform_approximant pn_phase_order\n"
            b"15 0.6666666666666666 .25 0 300 30 2 .5 1 1000000012.25 3 -.5 TaylorF2 5\n"
        )
    )
    converted = {name: [value] for name, value in (pycbc | row).items()}
    converted |= {"approximant": [b"TaylorF2"], "phase_order": [b"5"], "taper": [b"TAPER_NONE"]}
    for path in [
        write_xml(tmp_path / "injections.xml", sim_inspiral=[row]),
        write_hdf(tmp_path / "converted.hdf", **converted),
        bilby,
    ]:
        np.testing.assert_allclose(injected(path), expected, atol=1e-9 * expected.max())


def test_phase_order_zero_gives_the_newtonian_chirp(tmp_path):
    columns = {"tc": [START + 12.0], "mass1": [5], "mass2": [5], "distance": [100], "f_lower": [40]}
    expected = np.fft.rfft(chirp(16, 5, 12, 1e21))

    def match(**static):
        path = write_hdf(tmp_path / "in.hdf", {"approximant": "TaylorF2"} | static, **columns)
        found = np.fft.rfft(injected(path)) * (abs(expected) > 1e-9 * abs(expected).max())
        return abs(np.vdot(found, expected)) / np.linalg.norm(found) / np.linalg.norm(expected)

    assert match(phase_order=0) > 0.9999
    assert match() < 0.5
    path = write_hdf(tmp_path / "in.hdf", {"approximant": "TaylorF2", "dchi2": 0.1}, **columns)
    assert "the column dchi2 would change the signal" in injected(path, status=2)
    path = write_hdf(tmp_path / "in.hdf", {"approximant": "SPAtmplt", "spin_order": 0}, **columns)
    assert "spin_order; use TaylorF2" in injected(path, status=2)


def test_options_override_an_injections_frequencies(job):
    columns = {"tc": [START + 40.0], "mass1": [5], "mass2": [5], "distance": [3], "f_lower": [40]}
    path = job.settings["injection_file"] = job.folder / "injections.hdf"
    job.settings["bank_file"] = write_hdf(job.bank, mass1=[5], mass2=[5])
    write_hdf(path, {"approximant": "TaylorF2", "f_ref": 60, "f_final": 200}, **columns)
    expected = job.triggers()
    write_hdf(path, {"approximant": "TaylorF2", "f_ref": 45}, **columns)
    assert_same_triggers(job.triggers(injection_f_ref=60, injection_f_final=200), expected)
    assert job.triggers()["snr"].max() > 1.01 * expected["snr"].max()
