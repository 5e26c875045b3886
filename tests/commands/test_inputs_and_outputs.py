"""No output replaces an input, and no result comes from an input that changed during the run."""

import os

import h5py
import pytest
from coinc_files import noise_triggers, save_triggers
from conftest import run
from search_files import Job, assert_same_triggers, read_triggers, wait_until, write_strain


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path, seconds=48, templates=2)


def refuses_to_overwrite(path, *arguments):
    before = path.read_bytes()
    assert "would overwrite the input" in run(*arguments, status=2).stderr
    assert path.read_bytes() == before


def test_no_output_of_a_search_replaces_any_input(job, tmp_path):
    config, included, cache, gates, soft, hard = (
        tmp_path / name for name in ("a.cfg", "b.cfg", "a.lcf", "gates.txt", "soft", "hard")
    )
    config.write_text('@include "b.cfg"\n')
    included.write_text("threads = 1;\n")
    cache.write_text(f"file:{job.strain}\n")
    gates.write_text("1000000020 0.1 0.1\n")
    soft.symlink_to(included)
    hard.hardlink_to(job.strain)
    job.settings |= {"frame_files": cache, "gating_file": gates, "checkpoint_dir": job.checkpoint}
    job.run()
    for output, path in [
        ("output", config),
        ("csv", soft),
        ("timing_csv", hard),
        ("psd_output", gates),
        ("output", cache),
        ("csv", job.bank),
        ("output", job.journal),
    ]:
        refuses_to_overwrite(path, "search", config, *job.arguments(**{output: path}))
    with h5py.File(tmp_path / "front.hdf", "w") as front:
        for name in ("mass1", "mass2"):
            front[name] = h5py.ExternalLink(job.bank, name)
    behind = job.arguments(bank_file=tmp_path / "front.hdf", checkpoint_dir=None, output=job.bank)
    refuses_to_overwrite(job.bank, "search", *behind)
    job.journal.unlink()
    job.journal.symlink_to(job.bank)
    refuses_to_overwrite(job.bank, "search", *job.arguments())


def test_other_commands_keep_their_inputs(tmp_path):
    config = tmp_path / "a.cfg"
    config.write_text("threads = 1;\n")
    files = [
        save_triggers(tmp_path / name, name, noise_triggers(1, 9, 100, 2), [(0, 100)])
        for name in ("H1", "L1")
    ]
    simulate = ["simulate", "--output-dir", tmp_path, "--duration", 4, "--detectors", "H1"]
    for command in (
        ["coinc", *files, "--output"],
        ["report", *files, "--output"],
        ["bench", "conditioning", "--json"],
        [*simulate, "--csv"],
    ):
        refuses_to_overwrite(config, *command, config, "--config", config)
    strain = tmp_path / run(*simulate).stdout.strip()
    strain.write_text("1 1e-46\n9000 1e-46\n")
    (tmp_path / "psd.txt").symlink_to(strain)
    refuses_to_overwrite(strain, *simulate, "--psd-file", tmp_path / "psd.txt")


def test_a_checkpoint_folder_that_cannot_be_made(job):
    said = job.run(checkpoint_dir=job.bank / "deeper" / "checkpoint", status=2).stderr
    assert f"cannot make the folder {job.bank}: a file has that name" in said


def test_a_small_search_fits_a_small_memory_limit(job):
    job.run(memory_limit="256M", slice_size=1)


def hold_at_a_pipe(job, text, meanwhile):
    """The injections are read after the strain has been gone through, and before it is searched."""
    pipe = job.folder / "injections.csv"
    os.mkfifo(pipe)
    search = job.start(injection_file=pipe)
    with open(pipe, "w") as stream:
        meanwhile()
        stream.write(text)
    return search


@pytest.mark.parametrize("name", ["strain", "bank"])
def test_a_file_that_changes_before_it_is_hashed(job, name):
    path = getattr(job, name)

    def replace():
        job.folder.joinpath("copy").write_bytes(path.read_bytes() + b"more")
        job.folder.joinpath("copy").rename(path)

    job.settings["checkpoint_dir"] = job.checkpoint
    text = "model,gps_time,mass1,mass2,distance\nIMRPhenomD,1000000030,30,20,1e5\n"
    search = hold_at_a_pipe(job, text, replace)
    assert f"{path} changed during the run" in search.communicate(timeout=60)[1]
    assert search.returncode == 2 and not job.journal.exists() and not job.output.exists()


def test_strain_that_is_replaced_leaves_nothing_in_the_checkpoint(tmp_path):
    """Other kinds of change are in unit/io/test_strain_sources.c."""
    job = Job(tmp_path, seconds=400, templates=24, mode="direct", chunk_length=32)
    cut = 380 * 2048
    last = write_strain(tmp_path / "last.hdf5", job.samples[cut:], 1_000_000_380)
    other = write_strain(tmp_path / "other.hdf5", job.samples[cut:][::-1], 1_000_000_380)
    job.settings["frame_files"] = [write_strain(job.strain, job.samples[:cut]), last]
    original = last.read_bytes()
    search = job.start(checkpoint_dir=job.checkpoint)
    wait_until(job.journal.exists, 60)
    other.rename(last)
    assert f"{last} changed during the run" in search.communicate(timeout=120)[1]
    assert search.returncode == 2 and not job.output.exists()
    last.write_bytes(original)
    assert "resuming" in job.run(checkpoint_dir=job.checkpoint).stderr
    assert_same_triggers(read_triggers(job.output), job.triggers())
