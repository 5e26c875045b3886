"""The program under the name pycbc_inspiral."""

import os
import subprocess

import h5py
import pytest
from conftest import PROGRAM
from search_files import Job, assert_same_triggers, read_triggers


@pytest.fixture
def job(tmp_path):
    (tmp_path / "pycbc_inspiral").symlink_to(PROGRAM)
    return Job(tmp_path, seconds=48, templates=8, threads=None)


def run_job(job, **changes):
    words = [job.folder / "pycbc_inspiral", *job.arguments(**changes)]
    environment = os.environ | {"PYCBC_NUM_THREADS": "4"}
    return subprocess.run(words, cwd=job.folder, env=environment, capture_output=True).returncode


def test_it_is_search_and_makes_the_folder(job):
    assert run_job(job, output="100000/full/H1-INSPIRAL.hdf", verbose=True) == 0
    assert_same_triggers(read_triggers(job.folder / "100000/full/H1-INSPIRAL.hdf"), job.triggers())


def test_threads_come_from_the_processing_scheme(job):
    for scheme, given, threads in [
        (None, None, 1),
        ("mkl:3", None, 3),
        ("cpu:env", None, 4),
        ("cpu:3", 2, 2),
    ]:
        assert run_job(job, processing_scheme=scheme, threads=given) == 0
        with h5py.File(job.output) as file:
            assert file["provenance"].attrs["threads"] == threads
    assert run_job(job, processing_scheme="cpu:5000") == 2


def test_the_exit_code_after_a_checkpoint(job):
    stopping = {"checkpoint_interval": 600, "checkpoint_exit_maxtime": 1e-6}
    assert run_job(job, **stopping) == 77
    assert run_job(job, **stopping, checkpoint_exit_code=85) == 85
    job.run(ranks=2, **stopping, checkpoint_exit_code=85, status=85)
    assert run_job(job, checkpoint_interval=600, checkpoint_exit_code=85) == 0
