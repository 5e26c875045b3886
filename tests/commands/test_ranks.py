"""Ranks that differ from each other, and launchers that do not suit the program."""

import os
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, command_line, run
from search_files import Job, assert_same_triggers, read_triggers, write_bank, write_strain


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path, seconds=64, templates=8)


def run_apart(*commands):
    """One rank for each list of arguments."""
    words = command_line(*commands[0], ranks=1)
    for arguments in commands[1:]:
        words += [":", "-n", "1", PROGRAM, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=120)


def search_apart(job, **changes):
    return run_apart(["search", *job.arguments()], ["search", *job.arguments(**changes)])


def assert_refused(job, words, **changes):
    result = search_apart(job, **changes)
    (message,) = [line for line in result.stderr.splitlines() if line.startswith("chirpsieve:")]
    assert result.returncode == 2 and words in message
    assert not job.output.exists()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"snr_threshold": 5}, "--snr-threshold is 5 here, and 4.5 on rank 0"),
        ({"dry_run": True}, "--dry-run is true here, and absent on rank 0"),
        ({"output": "other.hdf"}, "--output is other.hdf here"),
    ],
)
def test_other_options_are_refused(job, changes, words):
    assert_refused(job, words, **changes)


def test_a_stale_copy_is_refused(job, tmp_path):
    assert_refused(job, "old.hdf does not hold", bank_file=write_bank(tmp_path / "old.hdf", 7))
    job.samples[54321] *= 2
    stale = write_strain(tmp_path / "old.hdf5", job.samples)
    assert stale.stat().st_size == job.strain.stat().st_size
    assert_refused(job, "old.hdf5 does not hold", frame_files=stale)
    write_strain(stale, np.tile(job.samples, 2))
    assert_refused(job, "give every rank the same files", frame_files=stale)


def test_true_copies_and_other_threads_give_the_same_triggers(job, tmp_path):
    expected = job.triggers()
    copies = {"bank_file": shutil.copy(job.bank, tmp_path / "a")}
    copies["frame_files"] = shutil.copy(job.strain, tmp_path / "b.hdf5")
    result = search_apart(job, threads=2, **copies)
    assert result.returncode == 0 and "the ranks mix" not in result.stderr, result.stderr
    assert_same_triggers(read_triggers(job.output), expected)
    with h5py.File(job.output) as file:
        assert "mixed_hardware" not in file["provenance"].attrs


@pytest.mark.skipif("portable" in run("--version").stdout, reason="there is one instruction set")
def test_mixed_instruction_sets_are_reported_and_recorded(job):
    job.settings |= {"device": "cpu", "simd": "avx2"}
    result = search_apart(job, simd="portable")
    assert result.returncode == 0 and result.stderr.count("the ranks mix instruction sets") == 1
    with h5py.File(job.output) as file:
        assert file["provenance"].attrs["mixed_hardware"] == "avx2, portable"


def test_a_launcher_that_leaves_each_process_alone_is_refused(job):
    """As under MPICH's mpiexec, whose variables Open MPI passes over."""
    hydra = {"PMI_RANK": "0", "PMI_SIZE": "2", "MPI_LOCALRANKID": "0"}
    alone = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_btl": "self"}
    result = run("search", *job.arguments(), status=2, env=os.environ | hydra | alone)
    assert "each finds itself alone" in result.stderr and not job.output.exists()


@pytest.mark.parametrize("variable", ["PMIX_RANK", "PMI_RANK", "PALS_RANKID"])
def test_a_command_without_ranks_runs_in_a_schedulers_later_task(variable):
    task = os.environ | {variable: "1", "SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2"}
    assert "absent.hdf" in run("compare", "absent.hdf", "absent.hdf", status=2, env=task).stderr


@pytest.mark.parametrize(
    "granted",
    [{"SLURM_MEM_PER_NODE": "8"}, {"SLURM_MEM_PER_CPU": "2", "SLURM_CPUS_ON_NODE": "4"}],
)
def test_ranks_divide_the_memory_that_slurm_granted(job, granted):
    arguments = job.arguments(device="cpu")
    result = run("search", *arguments, ranks=2, status=2, env=os.environ | granted, timeout=120)
    assert "this rank has 3 MB" in result.stderr


def test_a_bad_time_out_is_refused(job):
    environment = os.environ | {"CHIRPSIEVE_RANK_TIMEOUT": "1 min"}
    assert "is '1 min'" in run("search", *job.arguments(), status=2, env=environment).stderr


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one core")
def test_only_the_launchers_pinning_is_warned_of(job):
    arguments = ["search", *job.arguments(threads=2)]
    spread = run(*arguments, env=os.environ | {"OMP_PROC_BIND": "spread"})
    assert "pinned to one core" not in spread.stderr
    command = ["mpirun", "--bind-to", "hwthread", "-n", "1", PROGRAM, "search", *job.arguments()]
    assert "pinned to one core" in subprocess.run(command, capture_output=True, text=True).stderr
