"""The program's commands as functions. The library does all the work and checks the options."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._job import Job, Progress
from ._library import Column, check, encode, ffi, lib, make_table
from ._options import takes_options_of
from .errors import InputError
from .results import Bank, Candidates, SnrSeries, Triggers
from .strain import detector_in, sort_strain
from .table import as_columns

_NEED_A_SITE = {"output", "injection_file", "segment_file", "veto_file"}
_OF_A_TEMPLATE = ("mass1", "mass2", "spin1z", "spin2z", "eccentricity", "approximant", "f_lower")


def _start(command: str, strain: Any, options: dict[str, Any], alone: bool) -> tuple[Job, bool]:
    """The job, and whether its strain names its detector, as a PyCBC series does not."""
    job = Job(command, options)
    pieces, paths = sort_strain(strain)
    if paths and options.keys() & {"strain_files", "frame_files"}:
        raise InputError("the strain is given twice; leave out strain_files and frame_files")
    job.set("strain_files", paths or None)
    channel = options.get("channel_name")
    fallback = detector_in(channel) if len(pieces) == 1 or alone else None
    is_named = all(piece.detector or fallback for piece in pieces)
    if not is_named and (not alone or options.keys() & _NEED_A_SITE):
        raise InputError(
            'the strain names no detector; give it as {"H1": series} or as '
            'chirpsieve.Strain(series, detector="H1")'
        )
    for piece in pieces:
        detector = piece.detector or fallback or "H1"
        job.add_strain(detector, piece.start, piece.sample_rate, piece.samples)
    return job, is_named


def _table_or_option(job: Job, keyword: str, given: Any, meaning: str) -> Any:
    if given is not None and not isinstance(given, str | os.PathLike):
        return make_table(as_columns(given, meaning))
    job.set(keyword, given)
    return ffi.NULL


def _noise_table(psd: Any) -> Any:
    if hasattr(psd, "sample_frequencies"):  # PyCBC
        psd = psd.sample_frequencies.numpy(), psd.numpy()
    elif hasattr(psd, "frequencies"):  # gwpy
        if "(1/2)" in str(psd.unit):
            raise InputError(f"psd is in {psd.unit}, so it is an ASD; give its square")
        psd = psd.frequencies.to_value("Hz"), psd.value
    try:
        if hasattr(psd, "keys"):
            psd = psd["frequency"], psd["psd"]
        pair = np.asarray(psd, dtype=np.float64)
        frequencies, values = pair if len(pair) == 2 else pair.T
        # Outside the band, PyCBC can have infinity where the library wants 0.
        return make_table({"frequency": frequencies, "psd": np.where(values == np.inf, 0, values)})
    except (KeyError, TypeError, ValueError):
        raise InputError(
            "psd is not a FrequencySeries, two equally long arrays, or a table of frequency and "
            "psd; a path goes to psd_file, and a name to psd_model"
        ) from None


def _add_noise(job: Job, psd: Any) -> None:
    if psd is None:
        return
    by_detector = isinstance(psd, Mapping) and "psd" not in psd
    for name, curve in psd.items() if by_detector else [(None, psd)]:
        detector = encode(detector_in(name) or str(name)) if by_detector else ffi.NULL
        check(lib.chirpsieve_job_add_noise(job.handle, detector, _noise_table(curve)))


def _labelled(contents: dict[str, Column], is_named: bool) -> dict[str, Column]:
    if not is_named:
        del contents["attributes/detector"]
    return contents


@takes_options_of("search")
def search(
    strain: Any = None,
    bank: Any = None,
    *,
    psd: Any = None,
    progress: Progress = True,
    **options: Any,
) -> Triggers:
    """One detector's triggers, bit for bit those of ``chirpsieve search``.

    strain : a Strain, a TimeSeries of gwpy or PyCBC, a path, or a list of those
    bank : a path, or a table with the columns of a bank file
    psd : a fixed PSD, as a FrequencySeries or as (frequencies, values)
    progress : False, or a function that is given the share done

    The other keywords are the program's options. They take numbers, lists or the flags' text.
    """
    job, is_named = _start("search", strain, options, alone=True)
    _add_noise(job, psd)
    table = _table_or_option(job, "bank_file", bank, "the bank")
    return Triggers(_labelled(job.run(lib.chirpsieve_search, table, progress=progress), is_named))


@takes_options_of("detect")
def detect(
    strain: Any = None,
    bank: Any = None,
    *,
    population: Any = None,
    psd: Any = None,
    progress: Progress = True,
    **options: Any,
) -> Candidates:
    """Ranked candidates from one to three detectors, as from ``chirpsieve detect``.

    strain : Strains, TimeSeries of gwpy or PyCBC, or paths, in a list or in a dict by detector
    bank : a path or a table; without one, it is placed for the ranges among the options
    population : samples of the expected sources, as a path or a table
    psd : a fixed PSD, as a FrequencySeries or as (frequencies, values); or a dict by detector
    progress : False, or a function that is given the share done of each pass

    The other keywords are the program's options. Those left out are chosen to suit the bank and the
    data, and are in the result's `options`.
    """
    job, _ = _start("detect", strain, options, alone=False)
    _add_noise(job, psd)
    tables = (
        _table_or_option(job, "bank_file", bank, "the bank"),
        _table_or_option(job, "population", population, "the population"),
    )
    return Candidates(job.run(lib.chirpsieve_detect, *tables, progress=progress))


@takes_options_of("bank place")
def place_bank(
    strain: Any = None, *, psd: Any = None, progress: Progress = True, **options: Any
) -> Bank:
    """A bank for ranges of mass and spin, as from ``chirpsieve bank place``.

    strain : as for `detect`, to measure the noise in
    psd : the noise instead, as a FrequencySeries or as (frequencies, values)
    progress : False, or a function that is given the share done

    The other keywords are the program's options.
    """
    job, _ = _start("bank place", strain, options, alone=not isinstance(strain, list | tuple))
    noise = ffi.NULL if psd is None else _noise_table(psd)
    return Bank(job.run(lib.chirpsieve_bank_place, noise, progress=progress))


def snr_series(
    strain: Any, template: Any, *, psd: Any = None, progress: Progress = True, **options: Any
) -> SnrSeries:
    """The complex SNR of one template, at each sample that a search would cover.

    strain, psd, progress : as for `search`
    template : such as {"mass1": 36, "mass2": 29}, or a row of a bank, of triggers or of candidates

    The other keywords are the options of `detect`, and none is needed. Where sample_rate,
    low_frequency_cutoff, segment_length and both of its pads are given, the rest default as in
    `search`, so that a search's options give the series in which it found its triggers.
    """
    job, is_named = _start("detect", strain, options, alone=True)
    job.label = "SNR series"
    _add_noise(job, psd)
    columns = as_columns(template, "the template")
    if columns.keys() & {"snr", "stat"}:
        columns = {name: columns[name] for name in _OF_A_TEMPLATE if name in columns}
    columns.pop("template_hash", None)  # a row of pandas has rounded it
    series = job.run(lib.chirpsieve_snr_series, make_table(columns), progress=progress)
    return SnrSeries(_labelled(series, is_named))
