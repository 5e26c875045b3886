"""docs/from-pycbc.md lists every option of pycbc_inspiral as the program treats it."""

import argparse
import re
import runpy
from pathlib import Path
from unittest import mock

import pytest

from bench.against_pycbc import pycbc_program
from tests.oracle.conftest import run

PAGE = (Path(__file__).parents[2] / "docs/from-pycbc.md").read_text()
# Enough to get past the parser, which is all that these runs need.
REQUIRED = """search --sample-rate 2048 --segment-length 16 --segment-start-pad 8
    --segment-end-pad 2 --bank-file absent --low-frequency-cutoff 30 --snr-threshold 5
    --frame-files absent --psd-segment-length 2 --psd-segment-stride 1 --dry-run""".split()
SINCE_2_11 = """--psd-low-frequency-cutoff --invpsd-trunc-which-spectrum
    --invpsd-trunc-low-freq-fill-value""".split()


def listed(heading):
    """Each option under a heading, with the one value that it may have, or ""."""
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"`(--[a-z-]+) ?(\d*)`", section)


@pytest.fixture(scope="module")
def pycbc_options():
    with (
        mock.patch.object(
            argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit
        ) as parse,
        pytest.raises(SystemExit),
    ):
        runpy.run_path(pycbc_program("pycbc_inspiral")[-1])
    return {action.option_strings[-1]: action for action in parse.call_args.args[0]._actions}


def as_typed(action, value):
    return [action.option_strings[-1], *([] if action.nargs == 0 else [value or "1"])]


def test_each_option_is_listed_once(pycbc_options):
    everything = listed("Supported") + listed("Accepted without effect") + listed("Refused")
    assert sorted(name for name, _ in everything) == sorted({*pycbc_options, *SINCE_2_11})


def test_supported_options_are_in_the_help():
    described = re.findall(r"^  (--[a-z-]+)", run("search", "--help").stdout, re.M)
    assert {name for name, _ in listed("Supported")} <= set(described)


def test_options_without_effect_get_one_note(pycbc_options):
    options = listed("Accepted without effect")
    words = [word for name, value in options for word in as_typed(pycbc_options[name], value)]
    messages = run(*REQUIRED, *words, status=2).stderr.splitlines()
    (note,) = (line for line in messages if "without effect" in line)
    assert sorted(re.findall(r"--[a-z-]+", note)) == sorted(name for name, _ in options)


def test_other_values_of_those_options_are_refused():
    for name, value in listed("Accepted without effect"):
        if value:
            message = run(*REQUIRED, name, int(value) + 2, status=2).stderr
            assert name in message and "without effect" not in message


def test_refused_options_are_named(pycbc_options):
    for name, _ in listed("Refused"):
        message = run(*REQUIRED, *as_typed(pycbc_options[name], ""), status=2).stderr
        assert f"{name} is not supported" in message
