"""Results by column, and the caller's own tables on their way to the library."""

import html
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, overload

import numpy as np

from ._library import Column
from ._options import is_reusable
from .errors import InputError

if TYPE_CHECKING:
    import astropy.table
    import pandas

Kind = TypeVar("Kind", bound="Table")

_FLAGS = {"ifar_is_bound", "is_bound", "removed", "single_detector", "analysed"}
_ROWS_SHOWN = 10


class Table:
    """Equally long numpy arrays by name, with the other groups of the file that they belong in.

    ``table["snr"]`` is a column, ``table[0]`` a row as a dict, ``table[table["snr"] > 8]`` a table,
    and ``table["background"]`` one of its groups. `options` are those that took effect, but for
    the strain, the bank and the outputs, as keywords for another call. `attributes` are the file's.
    """

    _leading: ClassVar[tuple[str, ...]] = ()

    def __init__(self, contents: Mapping[str, Column]) -> None:
        rest = {
            name: values.astype(bool) if name.rpartition("/")[2] in _FLAGS else values
            for name, values in contents.items()
        }
        given = zip(rest.get("options/name", ()), rest.get("options/value", ()), strict=True)
        keywords = {str(name).replace("-", "_"): str(value) for name, value in given}
        self.options = {name: value for name, value in keywords.items() if is_reusable(name)}
        self.attributes: dict[str, Any] = {}
        for name in [name for name in rest if name.startswith("attributes/")]:
            items = rest.pop(name).tolist()
            self.attributes[name.removeprefix("attributes/")] = (
                items[0] if len(items) == 1 else items
            )
        own = [name for name in rest if self._is_own(name)]
        own = [name for name in self._leading if name in own] + own
        count = len(rest[own[0]]) if own else 0
        self._columns = {
            name.replace("/", "_"): rest.pop(name)
            for name in dict.fromkeys(own)
            if len(rest[name]) == count
        }
        self._others = rest

    def _is_own(self, name: str) -> bool:
        return "/" not in name

    def keys(self) -> list[str]:
        """The columns' names."""
        return list(self._columns)

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(name.split("/")[0] for name in self._others if "/" in name))

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def __contains__(self, name: str) -> bool:
        return (
            name.replace("/", "_") in self._columns or name in self._others or name in self.groups
        )

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, key: str) -> Any: ...
    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> dict[str, Any]: ...
    @overload
    def __getitem__(self: Kind, key: slice | Column | list[int]) -> Kind: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self._named(key)
        columns = {name: values[key] for name, values in self._columns.items()}
        if isinstance(key, int | np.integer):
            return columns
        chosen = object.__new__(type(self))
        chosen.__dict__.update(self.__dict__, _columns=columns)
        return chosen

    def _named(self, name: str) -> Any:
        if name.replace("/", "_") in self._columns:
            return self._columns[name.replace("/", "_")]
        if name in self._others:
            return self._others[name]
        prefix = name + "/"
        members = {
            n.removeprefix(prefix): v for n, v in self._others.items() if n.startswith(prefix)
        }
        if not members:
            raise KeyError(f"{name}; there are {', '.join(self.keys() + self.groups)}")
        return Table(dict(sorted(members.items(), key=lambda member: -len(member[1]))))

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self._columns)

    def to_astropy(self) -> "astropy.table.Table":
        import astropy.table

        return astropy.table.Table(self._columns, meta={"options": dict(self.options)})

    def _cells(self) -> tuple[str, list[list[str]]]:
        rows = [self.keys()]
        for row in self[:_ROWS_SHOWN]:
            rows.append([_format(name, value) for name, value in row.items()])
        title = f"{type(self).__name__}, {len(self)} row{'s' * (len(self) != 1)}"
        return title + (f"; groups: {', '.join(self.groups)}" if self.groups else ""), rows

    def __repr__(self) -> str:
        title, rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([title, *(" ".join(map(str.rjust, row, widths)) for row in rows)])

    def _repr_html_(self) -> str:
        title, rows = self._cells()
        lines = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th"] + ["td"] * _ROWS_SHOWN, rows, strict=False)
        )
        return f"<p>{html.escape(title)}</p><table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


def _format(name: str, value: Any) -> str:
    if isinstance(value, np.inexact):
        return format(value, ".4f" if name.endswith("time") else ".4g")
    return str(value)


def _as_column(name: str, given: Any) -> Column:
    unit = getattr(given, "unit", None)
    if unit is not None and unit.is_equivalent("solMass") and unit != "solMass":
        given = np.asarray(given, dtype=np.float64) * unit.to("solMass")
    if np.ma.is_masked(given):
        raise InputError(f"the column {name} has masked rows; fill or remove them")
    values = np.atleast_1d(np.asarray(given))
    if values.dtype.kind == "O":
        values = np.array(values.tolist())
    if values.ndim > 1 or values.dtype.kind not in "biufSU":
        raise InputError(
            f"the column {name} holds {values.dtype} in the shape {values.shape}; give one real "
            "number or word for each row"
        )
    if values.dtype.kind == "f":
        return values.astype(np.float32 if values.itemsize == 4 else np.float64, copy=False)
    return values.astype(str if values.dtype.kind in "SU" else np.int64, copy=False)


def as_columns(table: Any, meaning: str) -> dict[str, Column]:
    """From a Table, a dict, a list of rows, or a table of pandas, astropy, numpy or h5py.

    A single value stands for every row.
    """
    if isinstance(table, Sequence) and table and isinstance(table[0], Mapping):
        table = {name: [row.get(name) for row in table] for name in table[0]}
    names = getattr(getattr(table, "dtype", None), "names", None)
    if names is None and not hasattr(table, "keys"):
        raise InputError(
            f"{meaning} is of type {type(table).__name__}; give a table with columns such as "
            "mass1 and mass2"
        )
    given = {str(name): table[name] for name in names or table.keys()}
    given = {name: item for name, item in given.items() if not isinstance(item, Mapping)}
    columns = {name: _as_column(name, item) for name, item in given.items()}
    count = max(map(len, columns.values()), default=0)
    return {
        name: np.repeat(values, count) if np.ndim(given[name]) == 0 else values
        for name, values in columns.items()
    }
