"""Small searches of white noise and Newtonian chirps, made without the program under test."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from conftest import DEVICE, command_line, run

# After a failure, mpirun would sleep for seconds.
os.environ["OMPI_MCA_odls_base_sigkill_timeout"] = "0"

RATE = 2048
START = 1_000_000_000
NOISE = 1e-21
CUTOFF = 40
SOLAR_SECONDS = 4.925490947641267e-6
START_PAD, END_PAD, PAD_DATA = 8, 2, 4

SETTINGS = {
    "sample-rate": RATE,
    "strain-high-pass": 15,
    "pad-data": PAD_DATA,
    "segment-length": 32,
    "segment-start-pad": START_PAD,
    "segment-end-pad": END_PAD,
    "psd-segment-length": 2,
    "psd-segment-stride": 1,
    "psd-inverse-length": 2,
    "approximant": "TaylorF2",
    "order": 0,
    "low-frequency-cutoff": CUTOFF,
    "snr-threshold": 4.5,
    "cluster-window": 1,
    "cluster-function": "symmetric",
    "chisq-bins": 8,
    "chunk-length": 64,
    "slice-size": 16,
    "device": DEVICE,
    "threads": 1,
}
# For `Job`: so many triggers, so soon, that several ranks share the merge.
CROWDED = {"seconds": 100, "templates": 24, "slice_size": 6, "mode": "direct"}
CROWDED |= {"snr_threshold": 2.55, "cluster_window": 0, "chisq_bins": None}


def mass_of(row):
    """Both components' mass in a row of the bank."""
    return 5 + 0.02 * row


def chirp(seconds, mass, end_time, snr):
    """Ends `end_time` s after the start, and has that SNR in the noise."""
    count = seconds * RATE
    f = np.fft.rfftfreq(count, 1 / RATE)
    total = 2 * mass * SOLAR_SECONDS
    band = (f >= CUTOFF) & (f < 1 / (6**1.5 * np.pi * total))
    phase = 3 / 32 * (np.pi * total * f[band]) ** (-5 / 3) + 2 * np.pi * f[band] * end_time
    spectrum = np.zeros(f.size, complex)
    spectrum[band] = f[band] ** (-7 / 6) * np.exp(-1j * phase)
    strain = np.fft.irfft(spectrum, count)
    return strain * snr * NOISE / np.linalg.norm(strain)


def write_strain(path, strain, start=START):
    with h5py.File(path, "w") as file:
        file["strain/Strain"] = strain
        file["strain/Strain"].attrs.update(Xstart=start, Xspacing=1 / RATE)
        file["meta/Detector"] = "H1"
    return path


def write_bank(path, count):
    with h5py.File(path, "w") as file:
        file["mass1"] = file["mass2"] = mass_of(np.arange(count))
        file["template_hash"] = np.arange(count)
    return path


def read_triggers(path, detector="H1"):
    with h5py.File(path) as file:
        columns = file[detector].items()
        return {name: item[:] for name, item in columns if isinstance(item, h5py.Dataset)}


def assert_same_triggers(ours, theirs):
    assert ours.keys() == theirs.keys()
    for name in ours:
        np.testing.assert_array_equal(ours[name], theirs[name], err_msg=name)


def finished_units(log):
    """Those that a run found in its checkpoint, and all."""
    found = re.search(r"(\d+) of (\d+) units are finished", log)
    return tuple(map(int, found.groups())) if found else (0, None)


def flags(settings):
    """None leaves an option out, and True gives it without a value."""
    words = []
    for name, value in settings.items():
        values = value if isinstance(value, list) else [] if value is True else [value]
        if value is not None:
            words += ["--" + name.replace("_", "-"), *map(str, values)]
    return words


class Job:
    """Strain and a bank in a folder. `signals` are (row of the bank, end time, SNR)."""

    def __init__(self, folder, seconds=200, templates=48, signals=(), **settings):
        self.folder = Path(folder)
        self.samples = NOISE * np.random.default_rng(1).standard_normal(seconds * RATE)
        for row, end_time, snr in signals:
            self.samples += chirp(seconds, mass_of(row), end_time, snr)
        self.strain = write_strain(self.folder / "strain.hdf5", self.samples)
        self.bank = write_bank(self.folder / "bank.hdf", templates)
        self.output = self.folder / "triggers.hdf"
        self.checkpoint = self.folder / "checkpoint"
        self.journal = self.checkpoint / "units.journal"
        self.settings = {"frame_files": self.strain, "bank_file": self.bank, "output": self.output}
        self.settings |= {name.replace("-", "_"): value for name, value in SETTINGS.items()}
        self.settings |= settings

    def arguments(self, **changes):
        return flags(self.settings | changes)

    def run(self, ranks=None, status=0, **changes):
        return run("search", *self.arguments(**changes), ranks=ranks, status=status, timeout=300)

    def triggers(self, ranks=None, **changes):
        self.run(ranks, **changes)
        return read_triggers(self.output)

    def start(self, ranks=None, **changes):
        return start("search", *self.arguments(**changes), ranks=ranks)

    def wait_for_a_finished_unit(self, seconds=120):
        wait_until(lambda: holds_a_unit(self.journal.parent), seconds)


def start(*arguments, ranks=None):
    """In a session of its own, by which `processes_of` finds the ranks."""
    return subprocess.Popen(
        command_line(*arguments, ranks=ranks),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def holds_a_unit(checkpoint):
    """A journal's header is smaller than any record with a PSD."""
    return any(path.stat().st_size > 16000 for path in checkpoint.glob("*.journal"))


def wait_until(condition, seconds, pause=0.005):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)


def processes_of(launcher):
    """The living processes in the session that `Job.start` made for the launcher."""
    found = []
    for entry in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, session = entry.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(session) == launcher.pid and state != "Z":
            found.append(int(entry.parent.name))
    return found


def kill(launcher):
    """Ends the launcher and its ranks as a failing node would. Returns their log."""
    while pids := processes_of(launcher):
        for pid in pids:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        time.sleep(0.01)
    return launcher.communicate()[1]
