"""What must hold on every kind of device, on simulated data."""

import h5py
import numpy as np
import pytest
from search_files import (
    END_PAD,
    PAD_DATA,
    RATE,
    START,
    START_PAD,
    Job,
    assert_same_triggers,
    write_strain,
)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("search"), signals=[(20, 100.25, 15)])


@pytest.mark.parametrize("mode", ["direct", "hierarchical"])
def test_ranks_and_threads_do_not_change_the_triggers(job, mode):
    alone = job.triggers(mode=mode)
    assert alone["snr"].size > 20
    assert_same_triggers(job.triggers(mode=mode, threads=3), alone)
    assert_same_triggers(job.triggers(mode=mode, ranks=2, threads=2), alone)
    assert_same_triggers(job.triggers(mode=mode, ranks=3), alone)


def test_the_signal_is_found_where_it_was_put(job):
    triggers = job.triggers()
    (own,) = np.flatnonzero((triggers["template_hash"] == 20) & (triggers["snr"] > 10))
    assert triggers["end_time"][own] == pytest.approx(START + 100.25, abs=0.005)
    assert triggers["snr"][own] == pytest.approx(15, abs=3)


@pytest.mark.parametrize("mode", ["direct", "hierarchical"])
@pytest.mark.parametrize("function", ["symmetric", "findchirp"])
def test_a_signal_on_any_edge_gives_one_trigger(tmp_path, mode, function):
    """Each edge gets a signal on it, and the strain is cut into files at the edges too."""
    probe = Job(tmp_path, templates=1)
    probe.run()
    with h5py.File(probe.output) as file:
        chunk_edges = file["psd/start_time"][:] - START
        end = file["H1/search/end_time"][0] - START
    assert chunk_edges.size >= 3 and chunk_edges[0] == PAD_DATA + START_PAD
    assert end == 200 - PAD_DATA - END_PAD
    edges = []
    for first, last in zip(chunk_edges, [*chunk_edges[1:], end], strict=True):
        segments = np.ceil((last - first) / (32 - START_PAD - END_PAD))
        edges += list(np.arange(first, last, np.ceil((last - first) / segments)))
    edges = np.array(edges[1:], int)

    job = Job(tmp_path, templates=20, signals=[(7, edge, 20) for edge in edges])
    pieces = zip([0, *edges], np.split(job.samples, edges * RATE), strict=True)
    files = [write_strain(tmp_path / f"{at}.hdf5", piece, START + at) for at, piece in pieces]
    triggers = job.triggers(ranks=2, frame_files=files[::-1], mode=mode, cluster_function=function)
    own = (triggers["template_hash"] == 7) & (triggers["snr"] > 10)
    np.testing.assert_allclose(triggers["end_time"][own] - START, edges, atol=0.005)


def test_no_triggers_leaves_every_column_empty(job):
    columns = job.triggers().keys()
    triggers = job.triggers(snr_threshold=100, csv=job.folder / "none.csv")
    assert triggers.keys() == columns
    assert all(column.size == 0 for column in triggers.values())
    assert len((job.folder / "none.csv").read_text().splitlines()) == 1


def test_the_memory_limit_does_not_change_the_triggers(job):
    plan = job.run(dry_run=True).stdout
    least = int(plan.split("at least ")[1].split()[0])
    assert_same_triggers(job.triggers(memory_limit=f"{least + 1}MB"), job.triggers())
    assert "--memory-limit" in job.run(memory_limit="1MB", status=2).stderr


def test_a_bank_that_does_not_fit_is_built_once(tmp_path):
    templates = 3000
    job = Job(tmp_path, 100, templates, chunk_length=48, slice_size=128, snr_threshold=5.3)
    with h5py.File(job.bank, "r+") as bank:
        bank["mass1"][:] = bank["mass2"][:] = np.linspace(3, 5, templates)
    least = int(job.run(dry_run=True).stdout.split("at least ")[1].split()[0])
    whole = job.triggers()
    assert whole["snr"].size > 20
    with h5py.File(job.output) as file:
        once = items_of(file, "read")
    assert_same_triggers(job.triggers(memory_limit=f"{least + 40}MB"), whole)
    with h5py.File(job.output) as file:
        assert items_of(file, "read") > 1.5 * once
        assert items_of(file, "build") < 1.3 * templates


def items_of(file, stage):
    return file["timing/items"][:][file["timing/stage"].asstr()[:] == stage].sum()


def test_nccl_exchanges_the_set_up_where_ranks_have_their_own_gpus(job, device):
    if device == "gpu":
        assert_same_triggers(job.triggers(ranks=1, exchange="nccl"), job.triggers())
    else:
        assert "--exchange mpi" in job.run(exchange="nccl", status=2).stderr
