"""GPUs and drivers that cannot be used, and NCCL that does not answer."""

import os
import subprocess

import pytest
from conftest import DEVICE, run
from search_files import Job

pytestmark = pytest.mark.skipif("cuda" not in run("--version").stdout, reason="built without CUDA")
needs_gpu = pytest.mark.skipif(DEVICE != "gpu", reason="needs a GPU")

OLD_DRIVER = """
int cuDriverGetVersion(int *version) { *version = 11040; return 0; }
int cuInit(unsigned flags) { return 0; }
"""


@pytest.fixture
def search(tmp_path):
    job = Job(tmp_path, seconds=64, templates=4)

    def searched(variables, status=0, ranks=None, **changes):
        options = {"status": status, "ranks": ranks, "env": os.environ | variables, "timeout": 120}
        return run("search", *job.arguments(**changes), **options).stderr

    return searched


def assert_named(search, variables, words):
    assert words in search(variables, device="gpu", status=2)
    said = search(variables, device="auto")
    assert said.count("warning: using the CPU") == 1 and words in said


def test_an_old_driver_is_named(search, tmp_path):
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=OLD_DRIVER, text=True, check=True)
    path = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    assert_named(search, {"LD_LIBRARY_PATH": path}, "driver is for CUDA 11.4")


def test_having_no_gpu_is_no_cause_for_a_warning(search):
    assert "using the CPU" not in search({"CUDA_VISIBLE_DEVICES": ""}, device="auto")
    assert "no usable GPU" in search({"CUDA_VISIBLE_DEVICES": ""}, device="gpu", status=2)


@needs_gpu
def test_a_card_without_code_is_named(search):
    no_code = {"CUDA_FORCE_PTX_JIT": "1", "CUDA_DISABLE_PTX_JIT": "1"}
    assert_named(search, no_code, "this build has no code for the")


@needs_gpu
def test_nccl_is_given_up_after_the_time_out(search):
    said = search({"CHIRPSIEVE_RANK_TIMEOUT": "0.001"}, ranks=1, exchange="nccl", status=1)
    assert "NCCL did not finish" in said and "--exchange mpi" in said
