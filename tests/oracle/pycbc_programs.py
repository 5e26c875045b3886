"""Runs PyCBC's programs, each in a new process. Importing PyCBC takes longer than most of these
runs, so the processes are forked from one that has imported it and done nothing else."""

import ctypes
import multiprocessing
import runpy
import sys

from bench.against_pycbc import pycbc_program

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [f"pycbc.{name}" for name in ("vetoes", "events", "inject", "psd", "strain", "waveform")]
)


def run_as_main(words):
    sys.argv = words
    runpy.run_path(words[0], run_name="__main__")
    # multiprocessing would skip the exit at which Python closes the files that a program left open.
    ctypes.pythonapi.Py_Exit(0)


def run_pycbc(name, *arguments):
    words = [pycbc_program(name)[-1], *map(str, arguments)]
    process = PROCESSES.Process(target=run_as_main, args=[words])
    process.start()
    process.join()
    assert process.exitcode == 0, f"{name} failed"
