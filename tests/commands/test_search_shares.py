"""Each rank stores and merges its own share; checkpoints outlast a change of ranks or release."""

import ctypes
import shutil
import struct

import h5py
import numpy as np
import pytest
from conftest import run
from search_files import CROWDED, Job, assert_same_triggers, finished_units, read_triggers

HEADER = struct.Struct("=16s3Q")


def loudest_table(result):
    return result.stdout.partition("Loudest")[2].partition("Seconds by stage")[0]


def other_columns(path):
    with h5py.File(path) as file:
        groups = [file[name] for name in ("bank", "psd", "H1/gating/auto")]
        return {item.name: item[:] for group in groups for item in group.values()}


def test_ranks_that_write_together_give_the_file_of_one(tmp_path):
    job = Job(tmp_path, signals=[(3, 30, 300), (9, 70, 300)], **CROWDED)
    job.settings |= {"autogating_threshold": 8, "autogating_cluster": 0.5}
    alone = job.run()
    expected, others = read_triggers(job.output), other_columns(job.output)
    assert expected["snr"].size > 2 * 2**16, "too few for two ranks to write"
    order = np.lexsort((expected["end_time"], expected["template_hash"]))
    np.testing.assert_array_equal(order, np.arange(order.size))
    assert loudest_table(job.run(ranks=3, threads=2)) == loudest_table(alone) != ""
    assert_same_triggers(read_triggers(job.output), expected)
    assert_same_triggers(other_columns(job.output), others)
    assert not list(tmp_path.glob("*.partial"))


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    folder = tmp_path_factory.mktemp("begun")
    job = Job(folder, checkpoint_dir=folder / "checkpoint")
    expected = job.triggers(ranks=3)
    shutil.copytree(job.checkpoint, folder / "original")
    return job, expected


@pytest.fixture
def finished(begun):
    job = begun[0]
    shutil.rmtree(job.checkpoint)
    shutil.copytree(job.folder / "original", job.checkpoint)
    return begun


def resume(finished, **changes):
    job, expected = finished
    result = job.run(**changes)
    assert_same_triggers(read_triggers(job.output), expected)
    done, total = finished_units(result.stderr)
    return result.stderr, total - done


def fullest_share(job):
    return max(job.checkpoint.glob("rank-*.journal"), key=lambda path: path.stat().st_size)


def test_fewer_ranks_take_over_the_files_of_more(finished):
    log, redone = resume(finished, ranks=2)
    assert redone == 0 and "warning" not in log and "begun by" not in log


def test_a_file_that_was_lost_and_comes_back_doubles_nothing(finished):
    share = fullest_share(finished[0])
    kept = share.read_bytes()
    share.unlink()
    assert resume(finished)[1] > 0
    share.write_bytes(kept)
    assert resume(finished, ranks=3)[1] == 0


def test_the_files_of_another_search_are_not_taken_in(finished):
    job = finished[0]
    job.journal.unlink()
    result = job.run(snr_threshold=5)
    assert "belongs to another units.journal" in result.stderr and "resuming" not in result.stderr
    assert read_triggers(job.output)["snr"].min() >= 5


def rewrite(path, seed, old=b"", new=b""):
    """Changes the body under a file's header, as docs/formats.md gives it. Returns its checksum."""
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
    checksum.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
    checksum.restype = ctypes.c_uint64
    data = path.read_bytes()
    signature, version, size, _ = HEADER.unpack_from(data)
    body, records = data[HEADER.size : HEADER.size + size], data[HEADER.size + size :]
    assert old in body
    body = body.replace(old, new)
    value = checksum(body, len(body), seed)
    path.write_bytes(HEADER.pack(signature, version, len(body), value) + body + records)
    return value


def test_a_release_that_would_group_otherwise_resumes_with_the_stored_plan(finished):
    """With another slice size in its facts, the plan is not what this program would make."""
    job = finished[0]
    rewrite(job.journal, 0, b"revision\0", b"revision\0older-")
    identity = rewrite(job.journal, 0, b"--slice-size\x0016\0", b"--slice-size\x00500\0")
    for path in set(job.checkpoint.iterdir()) - {job.journal}:
        rewrite(path, identity)
    log, redone = resume(finished, ranks=2, slice_size=500)
    assert redone == 0 and "revision older-" in log
    with h5py.File(job.output) as file:
        assert "revision older-" in file["provenance"].attrs["begun_by"]
    (job.checkpoint / "bank.plan").write_bytes(b"")
    assert "the bank's groups" in job.run(slice_size=500, status=2).stderr


def test_a_bank_that_is_placed_otherwise_is_refused_though_the_stored_plan_fits(tmp_path):
    """With another range in its facts, the checkpoint is as if another processor had placed it."""
    simulate = "simulate --detectors H1 --duration 32 --sample-rate 1024".split()
    strain = run(*simulate, "--output-dir", tmp_path).stdout.split()
    checkpoint = tmp_path / "checkpoint"
    detect = "detect --min-mass1 30 --min-mass2 30 --max-mass2 40 --device cpu --threads 1".split()
    detect += ["--strain-files", *strain, "--checkpoint-dir", checkpoint, "--follow-up-rate", 1]
    run(*detect, "--max-mass1", 40.125, "--output", tmp_path / "candidates.hdf")
    assert "resuming" in run(*detect, "--max-mass1", 40.125, "--dry-run").stderr
    rewrite(checkpoint / "bank.plan", rewrite(checkpoint / "units.journal", 0, b"40.125", b"40.25"))
    assert "the placed bank" in run(*detect, "--max-mass1", 40.25, "--dry-run", status=2).stderr


def test_a_damaged_plan_is_made_again(finished):
    plan = finished[0].checkpoint / "bank.plan"
    whole = plan.read_bytes()
    plan.write_bytes(whole[:-1] + b"\x7f")
    assert resume(finished)[1] == 0 and plan.read_bytes() == whole
