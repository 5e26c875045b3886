"""Jobs killed again and again, at seeded moments, keep every unit and give the undisturbed result.

CHIRPSIEVE_TEST_KILLS sets the least number of kills: three in five of `search`, the rest of
`detect`. They are spread over the cores."""

import os
import random
import shutil
import struct
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import pytest
from conftest import DEVICE, run
from search_files import CROWDED, Job, assert_same_triggers, kill, start, wait_until

KILLS = int(os.environ.get("CHIRPSIEVE_TEST_KILLS", "5"))
# docs/formats.md
HEADER, RECORD, ITEM_SIZES = struct.Struct("=16s3Q"), struct.Struct("=Q5q"), (40, 240, 24, 16408)


def stored_units(checkpoint):
    """(pass, unit) for each whole record."""
    units = []
    for path in checkpoint.rglob("*.journal"):
        size = path.stat().st_size
        with path.open("rb") as file:
            at = (
                HEADER.size + HEADER.unpack(file.read(HEADER.size))[2] if size >= HEADER.size else 0
            )
            while at + RECORD.size <= size:
                _, unit, *counts = RECORD.unpack(os.pread(file.fileno(), RECORD.size, at))
                at += RECORD.size + sum(n * s for n, s in zip(counts, ITEM_SIZES, strict=True))
                if at <= size:
                    units.append((str(path.parent.relative_to(checkpoint)), unit))
    return units


def read_results(path):
    results = {}

    def note(name, item):
        wanted = name.startswith(("H1/", "candidates/", "background/")) and "search/" not in name
        if wanted and isinstance(item, h5py.Dataset):
            results[name] = item[()]

    with h5py.File(path) as file:
        file.visititems(note)
    return results


@dataclass
class Victim:
    command: list
    folder: Path

    def arguments(self, folder):
        return [*self.command, "--checkpoint-dir", folder / "kept", "--output", folder / "out.hdf"]

    def rehearse(self):
        run(*self.arguments(self.folder))
        self.expected = read_results(self.folder / "out.hdf")
        self.units = stored_units(self.folder / "kept")
        self.passes = Counter(name for name, _ in self.units)

    def stage_of(self, units):
        done = Counter(name for name, _ in units)
        if done == self.passes:
            return "merging and writing"
        if done["."] == self.passes["."]:
            return "choosing and following up"
        return "searching" if done else "setting up"


def await_moment(victim, folder, launcher, dice, before):
    """Chance alone would mostly find the launcher starting, so most moments follow the progress."""
    left = len(victim.units) - len(before)
    if dice.random() < 0.1:
        time.sleep(dice.uniform(0, 0.6))
        return
    wanted = len(before) + min(left, dice.randint(1, len(victim.units) // 3))

    def has_come():
        if wanted < len(victim.units):
            return len(stored_units(folder / "kept")) >= wanted
        # Outputs are also tried, empty, during the set-up.
        return any(size_of(path) for path in folder.glob("*.partial"))

    wait_until(lambda: launcher.poll() is not None or has_come(), 300, pause=0.002)
    time.sleep(dice.uniform(0, 0.004))


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def torment(victim, most_kills, seed):
    """One job, from its start to its end. Returns the stages that it was killed in."""
    dice = random.Random(f"{seed} of {KILLS}")
    folder = victim.folder / str(seed)
    folder.mkdir()
    # A killed launcher leaves its files behind.
    os.environ.update(TMPDIR=str(folder), OMPI_MCA_btl_vader_backing_directory=str(folder))
    stages, units = Counter(), []
    for _ in range(most_kills):
        launcher = start(*victim.arguments(folder), ranks=dice.choice([None, None, 2, 2, 3, 4]))
        await_moment(victim, folder, launcher, dice, units)
        log = kill(launcher)
        assert launcher.returncode <= 0, f"seed {seed}: {log}"
        before, units = units, stored_units(folder / "kept")
        assert set(before) <= set(units), f"seed {seed} lost a unit"
        assert len(set(units)) == len(units), f"seed {seed} did a unit twice"
        if (folder / "out.hdf").exists():  # the kill came too late to count
            assert_same_triggers(read_results(folder / "out.hdf"), victim.expected)
        else:
            assert launcher.returncode < 0, f"seed {seed} wrote nothing: {log}"
            stages[victim.stage_of(units)] += 1
        for path in folder.glob("out.hdf*"):
            path.unlink()
    run(*victim.arguments(folder), ranks=dice.choice([None, 2, 3]))
    assert_same_triggers(read_results(folder / "out.hdf"), victim.expected)
    assert sorted(stored_units(folder / "kept")) == sorted(victim.units)
    shutil.rmtree(folder)
    return stages


def search_command(folder):
    return ["search", *Job(folder, **CROWDED).arguments(output=None)]


def detect_command(folder):
    layout = "--detectors H1 L1 --duration 160 --sample-rate 1024 --seed 3"
    run("simulate", "--output-dir", folder, *layout.split())
    bank = folder / "bank.csv"
    bank.write_text("mass1,mass2\n" + "".join(f"{mass},25\n" for mass in range(25, 55)))
    options = "--snr-threshold 4.5 --slides 20 --follow-up-rate 0.2 --segment-length 32 "
    options += f"--chunk-length 64 --threads 1 --device {DEVICE}"
    return [
        "detect",
        "--strain-files",
        *folder.glob("*.hdf5"),
        "--bank-file",
        bank,
        *options.split(),
    ]


@pytest.mark.parametrize(("make", "share"), [(search_command, 0.6), (detect_command, 0.4)])
def test_killed_jobs_lose_nothing(tmp_path, make, share):
    victim = Victim(make(tmp_path), tmp_path)
    victim.rehearse()
    assert all(
        column.size > 0
        for name, column in victim.expected.items()
        if name.endswith("time") and "gating" not in name
    )
    wanted = max(1, round(KILLS * share))
    each = min(wanted, 6)
    stages, jobs = Counter(), 0
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        while (missing := wanted - stages.total()) > 0:
            seeds = range(jobs, jobs + -(-missing // each))
            stages = sum(pool.map(partial(torment, victim, each), seeds), stages)
            jobs = seeds.stop
    print(f"{victim.command[0]}: {stages.total()} kills in {jobs} jobs: {dict(stages)}")
