"""Checkpoints, signals, and failures on one rank."""

import os
import resource
import signal
import subprocess
import time

import h5py
import pytest
from conftest import PROGRAM, command_line
from search_files import (
    Job,
    assert_same_triggers,
    finished_units,
    processes_of,
    read_triggers,
    write_bank,
    write_strain,
)


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path, checkpoint_dir=tmp_path / "checkpoint")


def messages(errors):
    return [line for line in errors.splitlines() if line.startswith("chirpsieve:")]


def test_a_finished_job_is_not_searched_again(job, tmp_path):
    expected = job.triggers()
    journal = job.journal.read_bytes()
    moved = job.bank.rename(tmp_path / "moved.hdf")
    finished, total = finished_units(job.run(ranks=2, threads=2, bank_file=moved).stderr)
    assert finished == total and job.journal.read_bytes() == journal
    assert_same_triggers(read_triggers(job.output), expected)


def flip_a_bit(data, at):
    return data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("damage", "keeps_some"),
    [
        (lambda data: b"", False),
        (lambda data: data[:60], False),
        (lambda data: flip_a_bit(data, 100), False),
        (lambda data: data[:-1], True),
        (lambda data: data[: len(data) // 2], True),
        (lambda data: flip_a_bit(data, len(data) // 2), True),
        (lambda data: data[: len(data) // 2] + bytes(len(data)), True),
    ],
)
def test_damaged_work_is_searched_again_with_a_warning(job, damage, keeps_some):
    expected = job.triggers()
    job.journal.write_bytes(damage(job.journal.read_bytes()))
    result = job.run()
    assert "warning" in result.stderr and "redone" in result.stderr
    assert (finished_units(result.stderr)[0] > 0) == keeps_some
    assert_same_triggers(read_triggers(job.output), expected)
    assert "warning" not in job.run().stderr


def test_a_checkpoint_from_other_inputs_is_refused_by_name(job):
    job.run()
    before = job.journal.read_bytes(), job.output.read_bytes()

    def assert_refused(words, **changes):
        (message,) = messages(job.run(status=2, **changes).stderr)
        assert words in message
        assert (job.journal.read_bytes(), job.output.read_bytes()) == before

    assert_refused("--snr-threshold was 4.5 and is now 5", snr_threshold=5, ranks=2)
    assert_refused("--newsnr-threshold was absent", newsnr_threshold=5)
    assert_refused("--chisq-bins was 8 and is now absent", chisq_bins=None)
    assert_refused("--mode", mode="direct", dry_run=True)
    job.samples[12345] *= 2
    write_strain(job.strain, job.samples)
    assert_refused(str(job.strain))
    write_bank(job.bank, 47)
    assert_refused(str(job.bank))


def test_a_checkpoint_of_another_version_is_refused(job):
    job.run()
    job.journal.write_bytes(flip_a_bit(job.journal.read_bytes(), 16))
    assert "format version 7" in job.run(status=2).stderr


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    """Its first unit is done long before its last."""
    folder = tmp_path_factory.mktemp("long")
    job = Job(folder, templates=240, mode="direct", slice_size=64)
    return job, job.triggers()


@pytest.mark.parametrize(
    ("number", "ranks", "to_launcher"),
    [(signal.SIGTERM, None, True), (signal.SIGUSR1, 2, True), (signal.SIGTERM, 3, False)],
)
def test_a_signal_stops_the_job_and_the_same_command_resumes_it(
    long_job, tmp_path, number, ranks, to_launcher
):
    job, expected = long_job
    job.journal = tmp_path / "units.journal"
    job.output.unlink(missing_ok=True)
    launcher = job.start(ranks, checkpoint_dir=tmp_path)
    job.wait_for_a_finished_unit()
    os.kill(launcher.pid if to_launcher else max(processes_of(launcher)), number)
    (message,) = messages(launcher.communicate(timeout=60)[1])
    assert launcher.returncode == 75 and "resumes" in message
    assert not job.output.exists()
    finished, total = finished_units(job.run(checkpoint_dir=tmp_path).stderr)
    assert 0 < finished < total
    assert_same_triggers(read_triggers(job.output), expected)


def test_pycbcs_time_limit_stops_the_job(job):
    job.run(checkpoint_dir=None, checkpoint_exit_maxtime=1e-6, status=75)
    job.run(checkpoint_dir=None, checkpoint_interval=600)
    assert (job.folder / "triggers.hdf.checkpoint" / "units.journal").exists()


@pytest.mark.parametrize(
    ("failing_rank", "fault", "words"),
    [
        (1, ["--bank-file", "absent.hdf"], "absent.hdf"),
        (0, ["--memory-limit", "1MB"], "--memory-limit"),
        (2, ["--memory-limit", "1MB"], "--memory-limit"),
    ],
)
def test_an_error_on_one_rank_ends_all_with_one_message(long_job, failing_rank, fault, words):
    """mpirun gives one rank another command line, so that it fails early or late in set-up."""
    programs = [[PROGRAM, "search", *long_job[0].arguments()] for _ in range(3)]
    programs[failing_rank] += fault
    command = command_line(ranks=1)[:-1] + programs[0]
    for program in programs[1:]:
        command += [":", "-n", "1", *program]
    started = time.monotonic()
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    print(f"all ranks ended in {time.monotonic() - started:.1f} s")
    (message,) = messages(result.stderr)
    assert result.returncode == 2
    assert f"rank {failing_rank} on" in message and words in message


@pytest.mark.parametrize("stage", ["journal", "output"])
def test_a_full_disk_leaves_earlier_results_whole(job, stage):
    expected = job.triggers()
    earlier = job.output.read_bytes()
    if stage == "journal":
        job.journal.unlink()

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))

    command = command_line("search", *job.arguments())
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_files)
    (message,) = messages(result.stderr)
    assert result.returncode == 1 and "File too large" in message
    assert job.output.read_bytes() == earlier and not list(job.folder.glob("*.partial"))
    assert_same_triggers(job.triggers(), expected)


def test_every_unit_is_searched_once(job):
    job.run(ranks=3)
    with h5py.File(job.output) as file:
        units = file["timing/unit"][file["timing/stage"].asstr()[:] == "root"]
    assert sorted(units) == list(range(finished_units(job.run().stderr)[1]))
