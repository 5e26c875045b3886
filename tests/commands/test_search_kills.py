"""Searches killed at random moments, and resumed, give the undisturbed search's triggers.

CHIRPSIEVE_TEST_KILLS sets the number of runs."""

import os
import random
import re
import time

import pytest
from search_files import Job, assert_same_triggers, kill, read_triggers, wait_until

RUNS = int(os.environ.get("CHIRPSIEVE_TEST_KILLS", "2"))
SETTINGS = {"seconds": 260, "templates": 64, "snr_threshold": 4.2}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("undisturbed"), **SETTINGS)
    started = time.monotonic()
    return job.triggers(ranks=2), time.monotonic() - started


@pytest.mark.parametrize("seed", range(RUNS))
def test_a_killed_search_resumes(tmp_path, undisturbed, seed):
    expected, seconds = undisturbed
    dice = random.Random(seed)
    job = Job(tmp_path, checkpoint_dir=tmp_path / "checkpoint", csv=tmp_path / "csv", **SETTINGS)
    launcher = job.start(dice.choice([None, 2, 3, 4]))
    if seed % 4 == 0:
        # The merge is too brief for chance to find. Outputs are tried before there is a journal.
        wait_until(job.journal.exists, 120)
        wait_until(lambda: list(tmp_path.glob("*.partial")) or job.output.exists(), 120)
        time.sleep(dice.uniform(0, 0.02))
    elif seed % 4 == 3:
        time.sleep(dice.uniform(0, seconds))
    else:
        job.wait_for_a_finished_unit()
        time.sleep(dice.uniform(0, seconds / 5))
    kill(launcher)
    if job.output.exists():
        assert_same_triggers(read_triggers(job.output), expected)
    resumed = job.run(ranks=dice.randint(1, 4))
    print(seed, re.findall(r"\d+ of \d+ units are finished|warning: the .*", resumed.stderr))
    assert_same_triggers(read_triggers(job.output), expected)
