"""Fixtures for tests that run the program as a user would."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("CHIRPSIEVE_PROGRAM", str(ROOT / "build" / "chirpsieve"))
DEVICE = os.environ.get("CHIRPSIEVE_TEST_DEVICE", "cpu")
EXIT_SKIPPED = 77

os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


def command_line(*arguments, ranks=None):
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks else []
    return [*launcher, PROGRAM, *map(str, arguments)]


def run(*arguments, ranks=None, status=0, **options):
    """Runs the program, alone or under mpirun, and checks its exit status."""
    result = subprocess.run(
        command_line(*arguments, ranks=ranks), capture_output=True, text=True, **options
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.fixture(scope="session")
def device():
    return DEVICE


@pytest.fixture(scope="session")
def reference():
    folder = Path(os.environ.get("CHIRPSIEVE_REFERENCE", ROOT.parent / "shared" / "reference"))
    if not folder.is_dir():
        assert not os.environ.get("CI"), f"CI needs the reference data in {folder}"
        pytest.skip(f"the reference data is absent from {folder}")
    return folder.resolve()


def pytest_sessionstart():
    if DEVICE == "gpu" and "GPUs: 0" in run("--version").stdout:
        pytest.exit("skipped: there is no GPU", returncode=EXIT_SKIPPED)


def pytest_sessionfinish(session):
    """Lets CTest report a file whose tests were all skipped as skipped."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    fine = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if fine and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = EXIT_SKIPPED
