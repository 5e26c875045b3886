"""Help, version and usage errors, and the public library's example."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, run


def test_every_command_has_help_that_fits_the_page():
    listed = run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\w+(?: \w+)?)  ", listed, re.MULTILINE)
    assert {"filter", "bench filter", "compare"} <= set(commands)
    for command in commands:
        text = run(*command.split(), "--help").stdout
        assert text.startswith(f"Usage: chirpsieve {command} ") and "--threads N" in text
        assert "(null)" not in text
        assert max(map(len, text.split("\nExample:")[0].splitlines())) <= 100


def test_version_counts_gpus():
    assert re.fullmatch(
        r"chirpsieve \S+\nRevision: .+\nBack ends: cpu.*\nGPUs: \d+\n", run("--version").stdout
    )


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "a command must come first"),
        (["bench"], "chirpsieve bench --help"),
        (["fliter"], "the nearest is 'filter'"),
        (["bench", "que"], "the nearest is 'bench queue'"),
        (["filter", "in.h5"], "OUT.h5 is required"),
    ],
)
def test_bad_usage(arguments, words):
    assert words in run(*arguments, status=2).stderr


@pytest.mark.parametrize("command", ["filter", "compare"])
def test_an_error_is_printed_once_under_mpi(command):
    error = run(command, "a", "b", "--thraeds", 1, ranks=2, status=2).stderr
    assert error.count("the nearest is --threads") == 1


def test_a_huge_configuration_is_refused_quickly(tmp_path):
    (tmp_path / "big.cfg").write_text("".join(f"key{index} = 1;" for index in range(200_000)))
    result = run("filter", "--config", tmp_path / "big.cfg", status=2, timeout=60)
    assert "at most 2000 settings" in result.stderr


def test_a_full_disk_under_standard_output_is_a_failure():
    with open("/dev/full", "w") as full:
        assert subprocess.run([PROGRAM, "--help"], stdout=full).returncode == 1


def test_the_example_finds_its_chirp():
    text = subprocess.check_output([Path(PROGRAM).parent / "tests" / "find_chirp"], text=True)
    hidden, found = re.findall(r"(segment .*), SNR (\S+)", text)
    assert found[0] == hidden[0] and abs(float(found[1]) - float(hidden[1])) < 3


def test_the_search_example_finds_its_inspiral():
    example = Path(PROGRAM).parent / "tests" / "search_strain"
    text = subprocess.check_output([example], text=True)
    hidden, found = re.findall(r"GPS (\S+), masses ([\d.]+)", text)
    assert all(abs(float(a) - float(b)) < 0.015 for a, b in zip(hidden, found, strict=True))


def test_the_library_exports_only_its_interface():
    library = Path(PROGRAM).parent / "lib" / "libchirpsieve.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True).split()[
        2::3
    ]
    assert symbols and all(name.startswith("chirpsieve_") for name in symbols)
