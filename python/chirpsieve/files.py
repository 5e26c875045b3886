"""Readers of the program's files, and of PyCBC's banks and triggers."""

import os
from typing import TypeVar

import numpy as np

from ._job import Job
from ._library import Column, encode, lib
from .errors import InputError
from .results import Bank, Candidates, Triggers
from .strain import Path
from .table import Table

Kind = TypeVar("Kind", bound=Table)


def _add_templates(contents: dict[str, Column]) -> None:
    """The columns that a search returns, and its file leaves to /bank."""
    if "template_hash" not in contents or "bank/template_hash" not in contents:
        return
    hashes = contents["bank/template_hash"]
    order = np.argsort(hashes, kind="stable")
    rows = order[np.searchsorted(hashes[order], contents["template_hash"]).clip(max=len(order) - 1)]
    if np.array_equal(hashes[rows], contents["template_hash"]):
        contents["template_id"] = rows
        for name in ("mass1", "mass2", "spin1z", "spin2z"):
            contents[name] = contents[f"bank/{name}"][rows]


def read(path: Path) -> Table:
    """Triggers, candidates or a bank, whichever the file holds; other HDF5 gives a plain Table."""
    contents = Job("search", {}).run(lib.chirpsieve_read, encode(os.path.expanduser(path)))
    if "attributes/candidates/detectors" in contents:
        return Candidates(contents)
    if "attributes/detector" in contents:
        for name in ("end_time", "snr"):  # PyCBC writes no columns when nothing triggers
            contents.setdefault(name, np.empty(0))
        _add_templates(contents)
        return Triggers(contents)
    return Bank(contents) if "mass1" in contents else Table(contents)


def _read_as(kind: type[Kind], path: Path) -> Kind:
    table = read(path)
    if not isinstance(table, kind):
        raise InputError(
            f"{os.fspath(path)} holds no {kind.__name__.lower()}; chirpsieve.read gives what it has"
        )
    return table


def read_triggers(path: Path) -> Triggers:
    """The output of ``chirpsieve search`` or pycbc_inspiral."""
    return _read_as(Triggers, path)


def read_candidates(path: Path) -> Candidates:
    """The output of ``chirpsieve detect`` or ``chirpsieve coinc``."""
    return _read_as(Candidates, path)


def read_bank(path: Path) -> Bank:
    """From HDF5, XML or text. Compressed waveforms are left out; a search of the path uses them."""
    return _read_as(Bank, path)
