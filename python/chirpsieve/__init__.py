"""A matched-filter search for gravitational waves, on GPUs and CPUs.

>>> strain = chirpsieve.read_strain(["H1.hdf5", "L1.hdf5"])
>>> bank = chirpsieve.place_bank(strain, min_mass1=15, max_mass1=60, min_mass2=15, max_mass2=60)
>>> candidates = chirpsieve.detect(strain, bank)
>>> chirpsieve.snr_series(strain["H1"], candidates[0]).plot()
"""

from . import _library
from .commands import detect, place_bank, search, snr_series
from .errors import Error, InputError
from .files import read, read_bank, read_candidates, read_triggers
from .results import Bank, Candidates, SnrSeries, Triggers
from .strain import Strain, read_strain
from .table import Table

__version__ = _library.decode(_library.lib.chirpsieve_version())

__all__ = [
    "Bank",
    "Candidates",
    "Error",
    "InputError",
    "SnrSeries",
    "Strain",
    "Table",
    "Triggers",
    "detect",
    "place_bank",
    "read",
    "read_bank",
    "read_candidates",
    "read_strain",
    "read_triggers",
    "search",
    "snr_series",
]
