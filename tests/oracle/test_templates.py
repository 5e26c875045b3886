"""Template options, through pycbc_inspiral and the program, on simulated noise."""

import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from pycbc import DYN_RANGE_FAC, waveform

from bench.against_pycbc import partners, write_store
from tests.commands.conftest import command_line
from tests.oracle.conftest import column, run
from tests.oracle.pycbc_programs import run_pycbc

OPTIONS = """--channel-name H1:STRAIN --gps-start-time 1000000004 --gps-end-time 1000000132
    --pad-data 4 --sample-rate 2048 --strain-high-pass 15 --segment-length 128
    --segment-start-pad 64 --segment-end-pad 4 --psd-estimation median --psd-segment-length 4
    --psd-segment-stride 2 --psd-inverse-length 4 --low-frequency-cutoff 30 --snr-threshold 4
    --cluster-window 1 --cluster-function symmetric""".split()
BINS = "max(1.75*(get_freq('fSEOBNRv2Peak',params.mass1,params.mass2,0,0)-60.)**0.5, 8)"


def write_bank(path, masses, **columns):
    random = np.random.default_rng(1)
    columns |= {f"mass{body}": random.uniform(*masses, 24) for body in (1, 2)}
    columns |= {f"spin{body}z": random.uniform(-0.5, 0.5, 24) for body in (1, 2)}
    with h5py.File(path, "w") as file:
        for name, values in columns.items():
            file[name] = np.broadcast_to(values, 24).astype(np.float32)
        file.attrs["parameters"] = list(columns)
    return path


@pytest.fixture
def compare(tmp_path):
    """The banks have no hashes, so both programs derive them."""
    strain = Path(run("simulate", "--output-dir", tmp_path, "--duration", 136).stdout.strip())
    store = write_store(strain)

    def compare(bank, approximant, *options):
        theirs, ours = tmp_path / "pycbc.hdf", tmp_path / "ours.hdf"
        options = [
            *OPTIONS,
            "--chisq-bins",
            BINS,
            "--bank-file",
            bank,
            "--approximant",
            approximant,
            *options,
        ]
        search = command_line("search", *options, "--frame-files", strain)
        result = subprocess.run([*search, "--output", ours], capture_output=True, text=True)
        if "this build has no LALSimulation" in result.stderr:
            pytest.skip("this build has no LALSimulation")
        assert result.returncode == 0, result.stderr
        run_pycbc("pycbc_inspiral", *options, "--hdf-store", store, "--output", theirs)
        their_rows, our_rows, *counts = partners(theirs, ours)
        assert len(our_rows) >= max(0.98 * max(counts), 50), counts
        for name, relative, absolute in [
            ("snr", 1e-3, 0),
            ("sigmasq", 1e-3, 0),
            ("coa_phase", 0, 0.02),
            ("chisq_dof", 0, 0),
            ("template_duration", 1e-5, 0),
        ]:
            actual = column(ours, f"H1/{name}")[our_rows]
            expected = column(theirs, f"H1/{name}")[their_rows]
            np.testing.assert_allclose(actual, expected, relative, absolute, err_msg=name)

    return compare


def test_taylor_f2_with_tides_at_a_lower_order(tmp_path, compare):
    bank = write_bank(tmp_path / "bank.hdf", (5, 8), lambda1=300, lambda2=20, f_final=250.3)
    compare(bank, "TaylorF2", "--order", 5)


@pytest.mark.parametrize("columns", [{}, {"f_final": 250.3}])
def test_taylor_f2_ecc_from_the_banks_start(tmp_path, compare, columns):
    columns = columns | dict(eccentricity=np.linspace(0, 0.3, 24), f_lower=np.linspace(30, 37, 24))
    bank = write_bank(tmp_path / "bank.hdf", (2, 6), **columns)
    compare(bank, "TaylorF2Ecc", "--enable-bank-start-frequency")


def test_a_placed_eccentric_bank(tmp_path, compare):
    ranges = "--min-mass1 8 --max-mass1 9 --min-mass2 4 --max-mass2 4.2 --max-eccentricity 0.1"
    noise = "--psd-model aLIGOZeroDetHighPower --low-frequency-cutoff 30 --min-match 0.85"
    run("bank", "place", *ranges.split(), *noise.split(), "--output", tmp_path / "bank.hdf")
    compare(tmp_path / "bank.hdf", "TaylorF2Ecc", "--enable-bank-start-frequency")


def test_a_limit_on_the_length(tmp_path, compare):
    compare(write_bank(tmp_path / "bank.hdf", (3, 9)), "IMRPhenomD", "--max-template-length", 5)


@pytest.mark.parametrize("approximant", ["IMRPhenomXAS", "IMRPhenomPv2"])
def test_a_model_of_lalsimulation_from_the_banks_start(tmp_path, compare, approximant):
    bank = write_bank(tmp_path / "bank.hdf", (6, 50), f_lower=np.linspace(30, 37, 24))
    compare(bank, approximant, "--enable-bank-start-frequency")


@pytest.mark.parametrize(("algorithm", "masses"), [("mchirp", (1.5, 4)), ("spa", (5, 30))])
def test_compressed_waveforms(tmp_path, compare, algorithm, masses):
    bank, compressed = write_bank(tmp_path / "bank.hdf", masses), tmp_path / "compressed.hdf"
    run_pycbc(
        "pycbc_compress_bank",
        *["--bank-file", bank, "--output", compressed, "--compression-algorithm", algorithm],
        *"--sample-rate 2048 --segment-length 128 --low-frequency-cutoff 30".split(),
        *"--psd-model aLIGOZeroDetHighPower --approximant IMRPhenomD".split(),
    )
    compare(compressed, "IMRPhenomD", "--use-compressed-waveforms")


def test_compressed_eccentric_waveforms(tmp_path, compare):
    bank = write_bank(tmp_path / "bank.hdf", (8, 10), eccentricity=0.2, template_duration=8)
    with h5py.File(bank, "a") as file:
        for row, template_hash in enumerate(waveform.TemplateBank(str(bank)).table.template_hash):
            parameters = {name: float(file[name][row]) for name in ("mass1", "mass2")}
            parameters |= dict(eccentricity=0.2, f_lower=30, f_final=1024, delta_f=1 / 64)
            plus, _ = waveform.get_fd_waveform(approximant="EccentricFD", **parameters)
            samples = plus.numpy()[30 * 64 : 1024 * 64] * DYN_RANGE_FAC
            group = file.create_group(f"compressed_waveforms/{template_hash}")
            group["sample_points"] = np.float32(30 + np.arange(len(samples)) / 64)
            group["amplitude"] = np.float32(abs(samples))
            group["phase"] = np.float32(np.unwrap(np.angle(samples)))
            group.attrs.update(interpolation="inline_linear", precision="single")
            group.attrs.update(tolerance=0, mismatch=0, compression_factor=1)
    compare(bank, "IMRPhenomD", "--use-compressed-waveforms")
