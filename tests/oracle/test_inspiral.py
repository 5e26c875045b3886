"""pycbc_inspiral and the program on the same strain, for what the reference cases lack."""

import numpy as np
import pytest
from pycbc import inject
from pycbc.io import FieldArray

from bench.against_pycbc import partners, write_bank_rows, write_store
from tests.oracle.conftest import column, run
from tests.oracle.pycbc_programs import run_pycbc

START = 1_000_000_000
OPTIONS = f"""--channel-name H1:STRAIN --gps-start-time {START + 8} --gps-end-time {START + 328}
    --pad-data 8 --sample-rate 2048 --strain-high-pass 15 --segment-length 64 --segment-start-pad 16
    --segment-end-pad 4 --psd-estimation median --psd-segment-length 4 --psd-segment-stride 2
    --psd-inverse-length 4 --approximant IMRPhenomD --low-frequency-cutoff 25 --chisq-bins 16
    --cluster-window 1 --cluster-function symmetric""".split()


def simulate(folder, *options):
    return (
        folder / run("simulate", "--output-dir", folder, "--duration", 336, *options).stdout.strip()
    )


@pytest.fixture
def search_both(tmp_path, reference):
    """Returns each column for the triggers that both found, and checks that few others exist."""
    whole = reference / "banks/bbh.hdf"
    is_heavy = column(whole, "mass1") + column(whole, "mass2") > 30
    rows = np.union1d(np.flatnonzero(is_heavy)[::7], np.flatnonzero(~is_heavy)[::60])
    bank = write_bank_rows(whole, rows, tmp_path / "bank.hdf")

    def search(strain, *options):
        theirs, ours = tmp_path / "pycbc.hdf", tmp_path / "ours.hdf"
        options = [*OPTIONS, "--bank-file", bank, *options]
        run_pycbc(
            "pycbc_inspiral",
            *options,
            "--hdf-store",
            write_store(strain),
            "--fftw-measure-level",
            0,
            "--output",
            theirs,
        )
        alike = ("--false-dismissal", 0, "--pycbc-rounding")
        run("search", *options, "--frame-files", strain, *alike, "--output", ours)
        their_rows, our_rows, *counts = partners(theirs, ours)
        assert len(our_rows) >= max(0.98 * max(counts), 100), counts
        return lambda name: (
            column(theirs, f"H1/{name}")[their_rows],
            column(ours, f"H1/{name}")[our_rows],
        )

    return search


def share_within(theirs, ours, tolerance):
    return np.mean(abs(ours - theirs) <= tolerance * abs(theirs))


def test_sine_gaussian_chi_squared_of_signals_with_and_without_blips(tmp_path, search_both):
    rows = ["model,gps_time,mass1,mass2,snr,glitch_frequency_hz,glitch_gaussian_sigma_ms"]
    for i in range(30):
        time = START + 30.1 + 9.7 * i
        rows += [f"IMRPhenomD,{time},{19 + i / 4},{12 + i / 12},20,,"]
        rows += [f"sine_gaussian_glitch,{time},,,{0.01 + i % 4 * 4},{200 + 5 * i},3"]
    (tmp_path / "signals.csv").write_text("\n".join(rows))
    strain = simulate(tmp_path, "--injection-file", tmp_path / "signals.csv")
    tiles = "mtotal>30:20-15,20-30,20-45,20-60,20-75,20-90,20-105,20-120"
    options = "--snr-threshold 5.5 --sgchisq-snr-threshold 6 --sgchisq-locations".split()
    both = search_both(strain, *options, tiles)
    assert share_within(*both("snr"), 0.001) == 1
    theirs, ours = both("sg_chisq")
    computed = theirs != 1
    assert computed.sum() > 100 and theirs.max() > 5
    assert share_within(theirs[computed], ours[computed], 0.05) >= 0.98
    assert np.mean(ours[~computed] == 1) >= 0.98


@pytest.mark.parametrize(
    "cuts",
    [
        "--filter-inj-only --injection-scale-factor 1.2",
        "--injection-window 4.5 --newsnr-threshold 4.2",
        "--injection-filter-rejector-chirp-time-window 0.8 --injection-filter-rejector-f-lower 30",
    ],
)
def test_injections_and_their_cuts(tmp_path, search_both, cuts):
    samples = FieldArray.from_kwargs(
        tc=START + np.array([70.4, 104.9, 290.2, 900]),
        mass1=[30.0, 12.0, 9.0, 20.0],
        mass2=[25.0, 10.0, 6.0, 20.0],
        ra=[0.3, 2.0, 5.1, 0.0],
        dec=[0.8, -0.7, 0.6, 0.0],
        inclination=[0.4, 2.8, 0.9, 0.0],
        coa_phase=[0.1, 2.0, 4.0, 0.0],
        distance=[900.0, 300.0, 200.0, 100.0],
    )
    static = dict(approximant="IMRPhenomD", f_lower=18.0, f_ref=20.0, polarization=0.5)
    path = tmp_path / "injections.hdf"
    inject.InjectionSet.write(str(path), samples, static_args=static)
    # PyCBC 2.10 injects only with a rejector option; this one it then never uses.
    options = f"--snr-threshold 4.2 {cuts} --injection-filter-rejector-trigger-window 1".split()
    both = search_both(simulate(tmp_path), *options, "--injection-file", path)
    theirs, ours = both("snr")
    assert theirs.max() > 12
    assert share_within(theirs, ours, 0.003) >= 0.98
