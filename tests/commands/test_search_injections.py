"""Injections in a search, and the cuts that go with them. tests/oracle holds them to PyCBC."""

import numpy as np
import pytest
from search_files import NOISE, RATE, START, Job, assert_same_triggers

TIME = START + 101.5
HEADER = "model,gps_time,mass1,mass2,f_lower"


@pytest.fixture
def job(tmp_path):
    """The injection is row 20 of the bank, and the PSD is the noise's own."""
    (tmp_path / "psd.txt").write_text("".join(f"{f} {2 * NOISE**2 / RATE}\n" for f in (1, RATE)))
    (tmp_path / "in.csv").write_text(f"{HEADER},snr\nTaylorF2,{TIME},5.4,5.4,40,40\n")
    files = dict(psd_file=tmp_path / "psd.txt", injection_file=tmp_path / "in.csv")
    return Job(tmp_path, order=None, psd_segment_length=None, psd_segment_stride=None, **files)


def test_an_injection_is_found_by_its_template_at_its_time_and_snr(job):
    for scale, snr in (1, 40), (2, 20):
        found = job.triggers(injection_scale_factor=scale)
        best = found["snr"].argmax()
        assert found["template_hash"][best] == 20
        assert found["end_time"][best] == pytest.approx(TIME, abs=0.002)
        assert found["snr"][best] == pytest.approx(snr, abs=3)
    assert job.triggers(do_not_inject_from_file=True)["snr"].max() < 7


def test_cuts_only_remove_triggers(job):
    everything = job.triggers()
    near = abs(everything["end_time"] - TIME) < 3
    assert 0 < near.sum() < near.size
    expected = {name: column[near] for name, column in everything.items()}
    assert_same_triggers(job.triggers(injection_window=3), expected)

    found = job.triggers(ranks=2, filter_inj_only=True)
    assert abs(found["end_time"] - TIME).max() < 32 < abs(everything["end_time"] - TIME).max()
    assert found["snr"].max() == everything["snr"].max()

    found = job.triggers(injection_filter_rejector_chirp_time_window=0.04)
    assert np.array_equal(np.unique(found["template_hash"]), [18, 19, 20, 21, 22])
    assert found["snr"].max() == pytest.approx(everything["snr"].max(), rel=1e-5)


def test_injections_outside_the_search_leave_nothing_to_filter(job):
    job.settings["injection_file"].write_text(f"{HEADER},distance\nTaylorF2,1e8,9,9,40,100\n")
    cuts = dict(filter_inj_only=True, injection_filter_rejector_chirp_time_window=1)
    assert "0 of the 1 injections" in job.run(**cuts).stderr
    assert job.triggers(**cuts)["snr"].size == 0


def test_an_snr_needs_a_fixed_psd(job):
    result = job.run(status=2, psd_file=None, psd_segment_length=2, psd_segment_stride=1)
    assert "has an SNR but no distance" in result.stderr


def test_a_checkpoint_is_tied_to_the_injections(job):
    job.run(checkpoint_dir=job.checkpoint)
    job.settings["injection_file"].write_text(f"{HEADER},snr\nTaylorF2,{TIME},5.4,5.4,40,41\n")
    assert "in.csv" in job.run(checkpoint_dir=job.checkpoint, status=2).stderr
