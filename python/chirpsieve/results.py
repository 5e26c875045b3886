"""The kinds of table that calls return, each of which can draw itself."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ._library import Column
from .table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _axes(ax: "Axes | None") -> "Axes":
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def _seconds(ax: "Axes", times: Column) -> Column:
    """Counts from one whole second for all that is drawn on these axes."""
    origin = vars(ax).setdefault("chirpsieve_origin", int(times.min()) if len(times) else 0)
    ax.set_xlabel(f"seconds after GPS {origin}")
    return np.asarray(times - origin)


class Triggers(Table):
    """One detector's triggers, by row of the bank and then by time."""

    _leading = ("end_time", "snr", "chisq", "chisq_dof", "mass1", "mass2", "spin1z", "spin2z")

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """SNR against time. `style` goes to matplotlib's scatter."""
        ax = _axes(ax)
        style = {"s": 6, "label": self.attributes.get("detector"), "rasterized": True} | style
        ax.scatter(_seconds(ax, self["end_time"]), self["snr"], **style)
        ax.set_ylabel("SNR")
        return ax


class Candidates(Table):
    """A network's candidates, the best first. Each detector has columns such as H1_snr."""

    _leading = ("time", "stat", "ifar_years", "p_astro", "mass1", "mass2", "spin1z", "spin2z")

    def _is_own(self, name: str) -> bool:
        detectors = np.atleast_1d(self.attributes.get("candidates/detectors", []))
        return "/" not in name or name.split("/")[0] in detectors.tolist()

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """How many are as rare as each, beside what noise gives. Arrows mark bounds."""
        ax = _axes(ax)
        rated = self[(self["ifar_years"] > 0) & np.isfinite(self["ifar_years"])]
        rated = rated[np.argsort(-rated["ifar_years"], kind="stable")]
        years, bound = rated["ifar_years"], rated["ifar_is_bound"]
        counts = np.arange(1, len(rated) + 1)
        style = {"color": "C0", "label": "candidates"} | style
        ax.scatter(years[~bound], counts[~bound], **style)
        style.update(marker=">", label=None)
        ax.scatter(years[bound], counts[bound], **style)
        if len(rated):
            live = np.sum(self["live/end_time"] - self["live/start_time"]) / (365.25 * 86400)
            span = np.array([min(years[-1], live) / 2, 2 * live])
            ax.plot(span, live / span, "k--", linewidth=1, label="expected from noise")
            ax.set(xscale="log", yscale="log")
        ax.set(xlabel="inverse false-alarm rate (years)", ylabel="number at least as rare")
        ax.legend()
        return ax


class Bank(Table):
    """Templates. A placed bank has the PSD that it was made for, as its group "noise"."""

    _leading = ("mass1", "mass2", "spin1z", "spin2z")

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """The templates' masses. `style` goes to matplotlib's scatter."""
        ax = _axes(ax)
        size = float(np.clip(5000 / max(len(self), 1), 0.2, 20))
        style = {"s": size, "linewidths": 0, "rasterized": True} | style
        ax.scatter(self["mass1"], self["mass2"], **style)
        ax.set(xlabel=r"mass1 ($M_\odot$)", ylabel=r"mass2 ($M_\odot$)")
        return ax


class SnrSeries(Table):
    """The columns time and snr, which is complex. As an array, it is the latter."""

    _leading = ("time", "snr")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Column:
        return np.array(self["snr"], dtype) if copy else np.asarray(self["snr"], dtype)

    def around(self, time: float, seconds: float = 0.1) -> "SnrSeries":
        """The samples within so many seconds of a GPS time."""
        first, end = np.searchsorted(self["time"], [time - seconds, time + seconds])
        return self[first:end]

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """The modulus against time. `style` goes to matplotlib's plot."""
        ax = _axes(ax)
        seconds, steps = _seconds(ax, self["time"]), np.diff(self["time"])
        gaps = np.flatnonzero(steps > 1.5 * steps.min(initial=np.inf)) + 1
        style = {"linewidth": 1, "label": self.attributes.get("detector")} | style
        moduli = np.insert(np.abs(self["snr"]), gaps, np.nan)
        ax.plot(np.insert(seconds, gaps, np.nan), moduli, **style)
        ax.set_ylabel("|SNR|")
        return ax
