"""The search's outputs, cuts and refusals."""

import csv
import os
import pty
import subprocess

import h5py
import numpy as np
import pytest
from conftest import ROOT, command_line, run
from search_files import (
    PAD_DATA,
    RATE,
    START,
    Job,
    assert_same_triggers,
    mass_of,
    read_triggers,
    write_strain,
)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("search"), signals=[(20, 100.25, 15)], snr_threshold=4)


@pytest.fixture(scope="module")
def uncut(job):
    return job.triggers()


def select(triggers, rows):
    return {name: column[rows] for name, column in triggers.items()}


def newsnr(triggers):
    reduced = triggers["chisq"] / (2 * triggers["chisq_dof"] - 2)
    return triggers["snr"] / ((1 + np.maximum(reduced, 1) ** 3) / 2) ** (1 / 6)


def read_csv(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_the_output_explains_itself(job):
    files = {name: job.folder / name for name in ("csv", "timing_csv", "psd_output")}
    result = job.run(ranks=2, **files)
    triggers = read_triggers(job.output)
    order = np.lexsort((triggers["end_time"], triggers["template_hash"]))
    np.testing.assert_array_equal(order, np.arange(order.size))
    assert not triggers["bank_chisq"].any() and triggers["cont_chisq_dof"].size == order.size

    rows = read_csv(files["csv"])
    for name in rows[0].keys() & triggers.keys():
        column = np.array([row[name] for row in rows]).astype(triggers[name].dtype)
        np.testing.assert_array_equal(column, triggers[name])
    timing = read_csv(files["timing_csv"])
    assert list(timing[0]) == ["rank", "host", "device", "unit", "stage", "items", "ms"]
    assert {row["rank"] for row in timing} == {"0", "1"}

    with h5py.File(job.output) as file:
        assert list(file) == ["H1", "bank", "provenance", "psd", "skipped", "timing"]
        assert len(file["timing/ms"]) == len(timing)
        assert file["provenance"].attrs["format_version"] == 1
        assert file["provenance/options"].attrs["snr-threshold"] == "4"
        assert len(file["provenance/ranks/cores"]) == 2
        sizes = [path.stat().st_size for path in (job.bank, job.strain)]
        assert list(file["provenance/inputs/bytes"]) == sizes
        in_band = (file["psd/frequency"][:] > 60) & (file["psd/frequency"][:] < 900)
        white_level = 2e-42 / RATE
        assert np.median(file["psd/values"][:, in_band]) / white_level == pytest.approx(1, rel=0.1)
    assert np.median(np.loadtxt(files["psd_output"])[:, 1]) / white_level == pytest.approx(1, 0.1)

    for words in ("1000000100.2", "imbalance", "waiting", "Templates in real time", "refine"):
        assert words in result.stdout
    assert "100%" in result.stderr and "\r" not in result.stderr
    assert not list(job.folder.glob(".*")) and not list(job.folder.glob("*.partial"))


def test_a_terminal_gets_one_progress_line(job):
    ours, theirs = pty.openpty()
    subprocess.run(command_line("search", *job.arguments()), stderr=theirs, check=True)
    text = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "left\r\033[K" in text and "left\r\n" not in text


def test_time_that_is_left_out_is_reported(job, tmp_path):
    samples = job.samples.copy()
    samples[90 * RATE : 95 * RATE] = np.nan
    result = job.run(ranks=2, frame_files=write_strain(tmp_path / "gap.hdf5", samples))
    assert result.stderr.count(f"GPS {START + 90} to {START + 95}") == 1
    with h5py.File(job.output) as file:
        assert list(file["H1/search/start_time"]) == [START + 12, START + 107]
        assert list(file["H1/search/end_time"]) == [START + 84, START + 194]
        assert START + 90 in file["skipped/start_time"][:]


def test_cuts_on_chi_squared(job, uncut):
    kept = newsnr(uncut) >= 4.2
    assert 0 < kept.sum() < kept.size
    assert_same_triggers(job.triggers(newsnr_threshold=4.2), select(uncut, kept))
    kept = uncut["chisq"] / (14 + 0.03 * uncut["snr"] ** 2) <= 1.1
    assert 0 < kept.sum() < kept.size
    assert_same_triggers(job.triggers(chisq_threshold=1.1, chisq_delta=0.03), select(uncut, kept))


@pytest.mark.parametrize(("stat", "width"), [("newsnr", None), ("snr", 0.05)])
def test_keeping_the_loudest(job, uncut, stat, width):
    loudness = uncut["snr"] if stat == "snr" else newsnr(uncut)
    cells = (uncut["end_time"] - START - PAD_DATA) // 7
    if width:
        cells += 1000 * (np.log(mass_of(uncut["template_hash"]) * 2**-0.2) // width)
    kept = np.zeros(cells.size, bool)
    for cell in np.unique(cells):
        members = np.flatnonzero(cells == cell)
        kept[members[np.argsort(loudness[members])[-2:]]] = True
    assert not kept.all()
    triggers = job.triggers(
        keep_loudest_interval=7,
        keep_loudest_num=2,
        keep_loudest_stat=stat,
        keep_loudest_log_chirp_window=width,
    )
    assert_same_triggers(triggers, select(uncut, kept))


def test_a_dry_run_prints_the_plan_and_writes_nothing(tmp_path):
    job = Job(tmp_path)
    before = set(tmp_path.iterdir())
    plan = job.run(dry_run=True, checkpoint_dir=job.checkpoint, ranks=2).stdout
    assert "182 s" in plan and "48 templates" in plan and plan.count("Memory") == 1
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("config", ["gwosc-event.cfg", "long-bns.cfg", "production.cfg"])
def test_the_shipped_configurations_are_accepted(tmp_path, config):
    job = Job(tmp_path, seconds=600, templates=2)
    with h5py.File(job.bank, "a") as bank:
        bank["f_lower"] = [30.0, 30.0]
    inputs = ("--frame-files", job.strain, "--bank-file", job.bank)
    assert "2 templates" in run("search", ROOT / "configs" / config, *inputs, "--dry-run").stdout


def test_options_that_only_tune_pycbc_change_nothing(job, uncut):
    tuning = {"processing_scheme": "cpu:4", "fft_backends": ["fftw"], "downsample_factor": 1}
    result = job.run(verbose=True, **tuning)
    (note,) = [line for line in result.stderr.splitlines() if "--processing-scheme" in line]
    assert "--fft-backends" in note
    assert_same_triggers(read_triggers(job.output), uncut)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"output": None}, "--output"),
        ({"output": "absent/triggers.hdf"}, "absent"),
        ({"snr_treshold": 5}, "--snr-threshold"),
        ({"bank_veto_bank_file": "veto.hdf"}, "--bank-veto-bank-file"),
        ({"downsample_factor": 4}, "--downsample-factor"),
        ({"autochi_number_points": 8}, "--autochi-number-points"),
        ({"newsnr_threshold": 5, "chisq_bins": None}, "--chisq-bins"),
        ({"keep_loudest_interval": 1}, "--keep-loudest-num"),
        ({"psd_estimation": "mean", "psd_model": "aLIGOZeroDetHighPower"}, "only one"),
        ({"cluster_window": 1e-5}, "--cluster-window"),
        ({"segment_start_pad": 30}, "--segment-start-pad"),
        ({"segment_start_pad": 2}, "--segment-start-pad"),
    ],
)
def test_bad_options_are_refused_by_name(job, changes, words):
    assert words in job.run(status=2, **changes).stderr


def test_no_output_overwrites_an_input(job):
    for target in (job.bank, job.strain):
        assert "overwrite" in job.run(csv=target, status=2).stderr


@pytest.mark.parametrize(
    "changes",
    [{"bank_file": "absent.hdf"}, {"frame_files": "absent.hdf"}, {"output": "absent/out.hdf"}],
)
def test_ranks_refuse_bad_input_with_one_message(job, changes):
    errors = job.run(ranks=3, status=2, **changes).stderr
    (message,) = [line for line in errors.splitlines() if line.startswith("chirpsieve:")]
    assert "absent" in message
