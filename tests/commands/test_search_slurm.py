"""The shipped sbatch script on a real one-node Slurm, in a network namespace with only loopback.

It needs root, slurm-wlm, munge and iproute2, and runs only if CHIRPSIEVE_TEST_SLURM is set."""

import getpass
import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT
from search_files import Job, assert_same_triggers, read_triggers, wait_until

pytestmark = pytest.mark.skipif(
    not os.environ.get("CHIRPSIEVE_TEST_SLURM"),
    reason="set CHIRPSIEVE_TEST_SLURM=1, as root, to start a private one-node Slurm",
)

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=32
PartitionName=all Nodes=ALL Default=YES State=UP
"""


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.environment = os.environ | {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "CHIRPSIEVE_PROGRAM": PROGRAM,
            "OMPI_MCA_oob_tcp_if_include": "lo",
        }
        # The namespace lasts as long as this process, which reports once it is inside.
        self.enter = []
        holder = self.start("unshare", "--net", "sh", "-c", "echo; exec sleep infinity")
        assert holder.stdout.readline(), "cannot make a network namespace"
        self.enter = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]

    def start(self, *command):
        daemon = subprocess.Popen(
            [*self.enter, *command], env=self.environment, stdout=subprocess.PIPE
        )
        self.stack.callback(daemon.communicate, timeout=60)
        self.stack.callback(daemon.terminate)
        return daemon

    def run(self, *command, check=True, **options):
        words = [*self.enter, *map(str, command)]
        result = subprocess.run(
            words, env=self.environment, capture_output=True, text=True, timeout=120, **options
        )
        assert result.returncode == 0 or not check, result.stderr
        return result

    def boot(self):
        self.run("ip", "link", "set", "lo", "up")
        self.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # for name look-ups
        host = socket.gethostname().split(".")[0]
        text = CONFIGURATION.format(host=host, user=getpass.getuser(), folder=self.folder)
        (self.folder / "slurm.conf").write_text(text)
        for name in ("state", "spool"):
            (self.folder / name).mkdir()
        munge = self.folder / "munge"
        self.run("mungekey", "--create", f"--keyfile={munge}.key")
        files = [f"--{kind}-file={munge}.{kind}" for kind in ("key", "pid", "log", "seed")]
        self.start("munged", "--foreground", f"--socket={munge}.socket", *files)
        wait_until((self.folder / "munge.socket").exists, 30)
        self.start("slurmctld", "-D")
        self.start("slurmd", "-D")
        self.stack.callback(self.drain)
        self.wait_for("idle", "sinfo", "--noheader", "--format=%T")

    def drain(self):
        self.run("scancel", f"--user={getpass.getuser()}")
        self.wait_for("", "squeue", "--noheader")

    def wait_for(self, answer, *command):
        def answered():
            time.sleep(0.2)
            return self.run(*command, check=False).stdout.strip() == answer

        wait_until(answered, 240)


@pytest.fixture(scope="module")
def cluster():
    with ExitStack() as stack:
        # munge wants a folder that everyone can enter, which pytest's are not.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        folder.chmod(0o755)
        started = Cluster(folder, stack)
        started.boot()
        yield started


def test_the_script_requeues_itself_and_loses_nothing(cluster, tmp_path):
    job = Job(tmp_path, seconds=400, templates=600, mode="direct", slice_size=256, device=None)
    expected = job.triggers(device="cpu", threads=2)
    job.output.unlink()

    shape = ("--ntasks-per-node=2", "--cpus-per-task=1", "--output=log")
    script = ROOT / "slurm" / "search-cpu.sbatch"
    submitted = cluster.run("sbatch", "--parsable", *shape, script, *job.arguments(), cwd=tmp_path)
    number = submitted.stdout.strip()
    job.journal = tmp_path / f"checkpoint-{number}" / "units.journal"
    job.wait_for_a_finished_unit()
    cluster.run("scancel", "--batch", "--signal=USR1", number)  # as the time limit's warning does
    cluster.wait_for("", "squeue", "--noheader")

    log, state = (tmp_path / "log").read_text(), cluster.run("scontrol", "show", "job", number)
    assert "JobState=COMPLETED" in state.stdout and "Restarts=1" in state.stdout, log
    assert "stopped early" in log and "resuming from" in log and log.count("rank 1:") == 2
    assert_same_triggers(read_triggers(job.output), expected)


def test_srun_without_pmix_is_refused(cluster, tmp_path):
    arguments = Job(tmp_path).arguments()
    result = cluster.run("srun", "--ntasks=2", PROGRAM, "search", *arguments, check=False)
    assert result.returncode == 2 and result.stderr.count("--mpi=pmix") == 1


@pytest.mark.parametrize("script", ["search-cpu.sbatch", "search-gpu.sbatch"])
def test_a_task_of_an_array_requeues_itself_alone(cluster, tmp_path, script):
    """The last task is the one whose number is also the array's."""
    program = tmp_path / "stops-once"
    program.write_text(
        "#!/bin/sh\n"
        'echo "$SLURM_ARRAY_TASK_ID" >>starts\n'
        '[ "$SLURM_ARRAY_TASK_ID$SLURM_RESTART_COUNT" != 1 ] || { sleep 2; exit 75; }\n'
    )
    program.chmod(0o755)
    lines = (ROOT / "slurm" / script).read_text().splitlines(keepends=True)
    (tmp_path / script).write_text("".join(line for line in lines if "--gpus-per" not in line))
    shape = ("--array=0-1", "--ntasks-per-node=1", "--cpus-per-task=1")
    cluster.run(
        "sbatch", *shape, f"--export=ALL,CHIRPSIEVE_PROGRAM={program}", script, cwd=tmp_path
    )
    cluster.wait_for("", "squeue", "--noheader")
    assert sorted((tmp_path / "starts").read_text().split()) == ["0", "1", "1"]


@pytest.mark.parametrize("protocol", ["pmix", "pmi2"])
def test_a_command_without_ranks_runs_in_every_task(cluster, protocol):
    result = cluster.run("srun", f"--mpi={protocol}", "--ntasks=3", PROGRAM, "--version")
    assert result.stdout.count("Revision:") == 3
