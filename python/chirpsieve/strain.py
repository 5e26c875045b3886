"""Strain from arrays, from the series of gwpy and PyCBC, and from files."""

import glob
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._job import Job
from ._library import Column, lib
from ._options import number
from .errors import InputError

Path = str | os.PathLike[str]


class Strain:
    """A stretch of one detector's strain, in which NaN marks what is missing.

    `data` is an array, with a `sample_rate` in Hz and a `start` in GPS seconds; or a TimeSeries of
    gwpy or PyCBC, which has those; or paths, which are read whole. An array of float64 or float32
    is not copied.
    """

    samples: Column
    sample_rate: float
    start: float
    detector: str | None

    def __init__(
        self,
        data: Any,
        sample_rate: Any = None,
        start: Any = None,
        detector: str | None = None,
    ) -> None:
        if _is_path(data) or (isinstance(data, list | tuple) and data and _is_path(data[0])):
            data = _choose(read_strain(data), detector)
        if isinstance(data, Strain):
            own = (data.sample_rate, data.start, data.detector)
            data = data.samples
        elif hasattr(data, "t0"):  # gwpy
            own = (data.sample_rate, data.t0, detector_in(data.name) or detector_in(data.channel))
            data = data.value
        elif hasattr(data, "delta_t"):  # PyCBC
            own = (1 / data.delta_t, data.start_time, None)
            data = data.numpy()
        elif sample_rate is None or start is None:
            raise InputError(
                f"strain of type {type(data).__name__} has no times; give chirpsieve.Strain(array, "
                'sample_rate=4096, start=1126259446, detector="H1"), a TimeSeries or paths'
            )
        else:
            own = (sample_rate, start, None)
        self.samples = _as_samples(data)
        self.sample_rate = number(
            own[0] if sample_rate is None else sample_rate, "Hz", "sample_rate"
        )
        self.start = number(own[1] if start is None else start, "s", "start")
        self.detector = detector.strip().upper() if detector else own[2]

    @property
    def times(self) -> Column:
        return self.start + np.arange(len(self.samples)) / self.sample_rate

    def __repr__(self) -> str:
        return (
            f"Strain({len(self.samples)} samples, sample_rate={self.sample_rate:g}, "
            f"start={self.start}, detector={self.detector!r})"
        )


def _as_samples(data: Any) -> Column:
    samples = np.asarray(data)
    if samples.ndim != 1 or samples.dtype.kind not in "fiu":
        raise InputError(
            f"the strain holds {samples.dtype} in the shape {samples.shape}; give one row of real "
            "samples in time"
        )
    single = samples.dtype.kind == "f" and samples.itemsize == 4
    samples = np.require(samples, np.float32 if single else np.float64, ["C", "A"])
    return np.where(data.mask, np.nan, samples) if np.ma.is_masked(data) else samples


def _choose(strains: Mapping[str, Strain], detector: str | None) -> Strain:
    names = [name for name in strains if not detector or name == detector.strip().upper()]
    if len(names) != 1:
        raise InputError(f"the files hold {' and '.join(strains)}; name one as the detector")
    return strains[names[0]]


def detector_in(channel: Any) -> str | None:
    match = re.match(r"[A-Za-z]\d(?![A-Za-z\d])", str(channel))
    return match[0].upper() if match else None


def _is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _expand(path: Path) -> list[str]:
    """As a shell would."""
    name = os.path.expanduser(path)
    return [name] if os.path.exists(name) else sorted(glob.glob(name)) or [name]


def _flatten(strain: Any, detector: str | None = None) -> list[Strain | str]:
    if _is_path(strain):
        return list(_expand(strain))
    if isinstance(strain, Mapping):
        return [part for key, item in strain.items() for part in _flatten(item, detector_in(key))]
    if isinstance(strain, Iterable) and not hasattr(strain, "dtype"):
        return [part for item in strain for part in _flatten(item, detector)]
    piece = Strain(strain)
    if detector and piece.detector not in (None, detector):
        raise InputError(f"the strain of {piece.detector} is given as that of {detector}")
    return [Strain(piece, detector=detector)]


def sort_strain(strain: Any) -> tuple[list[Strain], list[str]]:
    """Any collection of strain, as arrays or else as paths."""
    parts = [] if strain is None else _flatten(strain)
    pieces = [part for part in parts if isinstance(part, Strain)]
    paths = [part for part in parts if isinstance(part, str)]
    return ([*pieces, *read_strain(paths).values()], []) if pieces and paths else (pieces, paths)


def read_strain(
    paths: Path | Iterable[Path],
    *,
    channel_name: str | Iterable[str] | None = None,
    gps_start_time: float | None = None,
    gps_end_time: float | None = None,
) -> dict[str, Strain]:
    """Each detector's samples from frames, HDF5, GWOSC's text or caches, with NaN in any gaps.

    Quality flags are not read; a search that is given the paths themselves heeds them.
    """
    options = {
        "strain_files": sort_strain(paths)[1],
        "channel_name": channel_name,
        "gps_start_time": gps_start_time,
        "gps_end_time": gps_end_time,
    }
    table = Job("detect", options).run(lib.chirpsieve_read_strain)
    rows = zip(table["detector"].tolist(), table["sample_rate"], table["start"], strict=True)
    return {name: Strain(table[f"{name}/samples"], rate, start, name) for name, rate, start in rows}
