"""The C library, declared by its own header, and the passage of its tables to and from numpy."""

import os
import re
from collections.abc import Mapping
from importlib import resources
from typing import Any

import cffi
import numpy as np
from numpy.typing import NDArray

from .errors import Error, InputError

Column = NDArray[Any]

_files = resources.files("chirpsieve")
ffi: Any = cffi.FFI()
ffi.cdef(
    re.sub(
        r"(?s:#ifdef __cplusplus.*?#endif)|^#.*",
        "",
        (_files / "chirpsieve.h").read_text(encoding="utf-8"),
        flags=re.MULTILINE,
    )
)
lib: Any = ffi.dlopen(str(_files / "libchirpsieve.so"))

TYPES: dict[np.dtype[Any], int] = {
    np.dtype(np.float64): lib.CHIRPSIEVE_FLOAT64,
    np.dtype(np.float32): lib.CHIRPSIEVE_FLOAT32,
    np.dtype(np.int64): lib.CHIRPSIEVE_INT64,
    np.dtype(np.complex64): lib.CHIRPSIEVE_COMPLEX64,
}
_DTYPES = {code: dtype for dtype, code in TYPES.items()}


def encode(text: str) -> bytes:
    if "\0" in text:
        raise InputError(f"{text!r} holds a zero byte")
    return os.fsencode(text)


def decode(pointer: Any) -> str:
    return os.fsdecode(ffi.string(pointer))


def check(status: int) -> None:
    """Must run on the thread that made the call, which holds the message."""
    if status != lib.CHIRPSIEVE_OK:
        kind = InputError if status == lib.CHIRPSIEVE_BAD_INPUT else Error
        raise kind(decode(lib.chirpsieve_error_message()))


def own(pointer: Any, destroy: Any) -> Any:
    if pointer == ffi.NULL:
        raise MemoryError
    return ffi.gc(pointer, destroy)


def make_table(columns: Mapping[str, Column]) -> Any:
    """The columns hold text, or one of TYPES."""
    table = own(lib.chirpsieve_table_create(), lib.chirpsieve_table_destroy)
    for name, column in columns.items():
        if column.dtype.kind == "U":
            words = column.tolist()
            texts = {word: ffi.new("char[]", encode(word)) for word in set(words)}
            code, values = lib.CHIRPSIEVE_TEXT, ffi.new("char *[]", [texts[w] for w in words])
        else:
            code, values = TYPES[column.dtype], ffi.from_buffer(np.ascontiguousarray(column))
        check(lib.chirpsieve_table_add(table, encode(name), code, values, len(column)))
    return table


def _view_column(table: Any, name: Any) -> Column:
    code, count = ffi.new("chirpsieve_type *"), ffi.new("int64_t *")
    values = lib.chirpsieve_table_column(table, name, code, count)
    values = ffi.gc(values, lambda _: table)  # so that the array keeps the table alive
    dtype = _DTYPES.get(code[0], np.dtype(np.uintp))
    column = np.frombuffer(ffi.buffer(values, count[0] * dtype.itemsize), dtype)
    if code[0] != lib.CHIRPSIEVE_TEXT:
        return column
    addresses, places = np.unique(column, return_inverse=True)
    words = [decode(ffi.cast("char *", address)) for address in addresses.tolist()]
    return np.array(words, dtype=str)[places]


def call_for_table(function: Any, *arguments: Any) -> dict[str, Column]:
    """Calls one of the functions whose last argument receives a table."""
    result = ffi.new("chirpsieve_table **")
    check(function(*arguments, result))
    table = own(result[0], lib.chirpsieve_table_destroy)
    columns: list[tuple[str, Column]] = []
    while name := lib.chirpsieve_table_name(table, len(columns)):
        columns.append((decode(name), _view_column(table, name)))
    return dict(columns)
