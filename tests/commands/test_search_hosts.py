"""A search on two hosts, which are network namespaces joined by one cable and to nothing else.

It needs root and iproute2, and runs only if CHIRPSIEVE_TEST_HOSTS is set. The value is the ranks'
time-out in seconds, or `default`."""

import os
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import h5py
import pytest
from conftest import PROGRAM
from search_files import Job, assert_same_triggers, read_triggers, wait_until

ASKED = os.environ.get("CHIRPSIEVE_TEST_HOSTS")
pytestmark = pytest.mark.skipif(not ASKED, reason="set CHIRPSIEVE_TEST_HOSTS=5, as root")

NAMESPACES = ("--net", "--uts", "--mount")


class Host:
    """Its namespaces last as long as a process, which reports once it is inside."""

    def __init__(self, name, address, stack):
        self.name, self.address = name, address
        script = f"hostname {name}; ip link set lo up; echo; exec sleep infinity"
        holder = subprocess.Popen(
            ["unshare", *NAMESPACES, "sh", "-ec", script], stdout=subprocess.PIPE
        )
        stack.callback(holder.communicate)
        stack.callback(holder.kill)
        assert holder.stdout.readline(), "cannot make a network namespace"
        self.pid = holder.pid
        self.network = os.readlink(f"/proc/{self.pid}/ns/net")
        assert self.network != os.readlink("/proc/self/ns/net")
        self.enter = ["nsenter", f"--target={self.pid}", *NAMESPACES, "--wd"]
        stack.callback(self.send, signal.SIGKILL)

    def ip(self, words):
        subprocess.run([*self.enter, "ip", *words.split()], check=True)

    def processes(self):
        found = []
        for link in Path("/proc").glob("[0-9]*/ns/net"):
            with suppress(OSError):
                if os.readlink(link) == self.network and link.parts[2] != str(self.pid):
                    found.append(int(link.parts[2]))
        return found

    def ranks(self):
        found = []
        for pid in self.processes():
            with suppress(OSError):
                if os.path.samefile(f"/proc/{pid}/exe", PROGRAM):
                    found.append(pid)
        return found

    def send(self, number):
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, number)


class Site:
    def __init__(self, folder, stack):
        self.near, self.far = Host("near", "192.0.2.1", stack), Host("far", "192.0.2.2", stack)
        self.near.ip(f"link add name cable type veth peer name cable netns {self.far.pid}")
        for host in self.near, self.far:
            host.ip(f"address add {host.address}/24 dev cable")
            host.ip("link set cable up")
        self.log = folder / "log"
        self.shell = folder / "remote-shell"
        self.shell.write_text(f'#!/bin/sh\nshift\nexec {" ".join(self.far.enter)} sh -c "$*"\n')
        self.shell.chmod(0o755)

    def start(self, job, **changes):
        """Two ranks on each host."""
        hosts = f"{self.near.address}:2,{self.far.address}:2"
        launcher = ["mpirun", "--host", hosts, "--bind-to", "none"]
        launcher += ["--mca", "plm_rsh_agent", self.shell, "--mca", "btl", "self,vader,tcp"]
        timeout = {} if ASKED == "default" else {"CHIRPSIEVE_RANK_TIMEOUT": ASKED}
        with self.log.open("w") as log:
            return subprocess.Popen(
                [*self.near.enter, *launcher, PROGRAM, "search", *job.arguments(**changes)],
                env=os.environ | timeout | {"OMPI_MCA_pml": "ob1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def run(self, job, **changes):
        assert self.start(job, **changes).wait(timeout=300) == 0, self.log.read_text()
        return read_triggers(job.output)


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        yield Site(tmp_path, stack)


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("long"), 200, templates=240, mode="direct", slice_size=64)
    return job, job.triggers()


@pytest.mark.parametrize("shared_disk", [True, False])
def test_two_hosts_give_the_triggers_of_one(site, tmp_path, shared_disk):
    job = Job(tmp_path, seconds=400, signals=[(20, 100.5, 12)])
    expected = job.triggers()
    results = tmp_path / "results"
    results.mkdir()
    if not shared_disk:
        subprocess.run([*site.far.enter, "mount", "-t", "tmpfs", "own", results], check=True)
    job.output = results / "triggers.hdf"
    job.settings |= {"output": job.output, "checkpoint_dir": results / "checkpoint"}
    for _ in "searched", "resumed":
        assert_same_triggers(site.run(job), expected)
    with h5py.File(job.output) as file:
        assert list(file["provenance/ranks/host"].asstr()) == ["near", "near", "far", "far"]


@pytest.mark.parametrize("fault", ["cut off", "killed", "frozen"])
def test_losing_a_host_ends_the_rest_and_the_job_resumes(site, long_job, tmp_path, fault):
    job, expected = long_job
    job.output.unlink(missing_ok=True)
    job.journal = tmp_path / "units.journal"
    launcher = site.start(job, checkpoint_dir=tmp_path)
    job.wait_for_a_finished_unit()
    started = time.monotonic()
    if fault == "cut off":
        site.far.ip("link set cable down")
    else:
        site.far.send(signal.SIGKILL if fault == "killed" else signal.SIGSTOP)
    status = launcher.wait(timeout=60)
    running = [site.near] if fault == "frozen" else [site.near, site.far]
    wait_until(lambda: not any(host.ranks() for host in running), 60)
    print(f"{fault}: status {status}, and all had ended after {time.monotonic() - started:.1f} s")
    assert time.monotonic() - started < 60 and status != 0 and not job.output.exists()
    if fault != "killed":
        assert "rank 3 on far has been silent" in site.log.read_text()

    site.far.send(signal.SIGKILL)  # at least mpirun's daemon is left
    site.far.ip("link set cable up")
    site.near.ip("neighbour flush dev cable")
    assert_same_triggers(site.run(job, checkpoint_dir=tmp_path), expected)
    assert "resuming from" in site.log.read_text()
