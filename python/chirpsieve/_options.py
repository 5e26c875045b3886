"""Keywords as the flags' text, and their help, from the library's tables of options."""

import functools
import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ._library import call_for_table, encode, lib
from .errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

_ARGUMENTS = {"bank_file", "frame_files", "strain_files"}
_OF_ONE_CALL = {"frame_cache", "frame_sieve", "config", "output", "csv", "report", "bank_output"}
_UNITS = {"HZ": "Hz", "S": "s", "GPS": "s", "MSUN": "solMass", "YEARS": "yr"}


class Option(NamedTuple):
    name: str = ""
    alias: str = ""
    heading: str = ""
    help: str = ""
    default: str = ""
    value_name: str = ""
    type: str = "text"
    is_list: bool = False
    is_path: bool = False
    is_required: bool = False


@functools.cache
def options_of(command: str) -> dict[str, Option]:
    """By keyword, with the aliases."""
    table = call_for_table(lib.chirpsieve_list_options, encode(command))
    rows = map(Option._make, zip(*(table[field].tolist() for field in Option._fields), strict=True))
    return {name.replace("-", "_"): row for row in rows for name in (row.name, row.alias) if name}


def is_reusable(keyword: str) -> bool:
    """Whether a result's option can be given to another call."""
    is_known = keyword in options_of("detect") or keyword in options_of("bank place")
    return is_known and keyword not in _ARGUMENTS | _OF_ONE_CALL


def number(value: Any, unit: str, meaning: str) -> float:
    """Takes astropy's quantities and times, and LAL's times, too."""
    try:
        if hasattr(value, "gps"):
            return float(value.gps)
        return float(value.to_value(unit) if hasattr(value, "unit") else value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{meaning} is {value!r}, which is not a number: {error}") from None


def _word(option: Option, value: Any) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.path.expanduser(os.fsdecode(value)) if option.is_path else os.fsdecode(value)
    if hasattr(value, "unit") or hasattr(value, "gps"):
        value = number(value, _UNITS.get(option.value_name, ""), f"--{option.name}")
    return str(value)


def as_text(option: Option, value: Any) -> str | None:
    """None stands for a flag without a value."""
    if isinstance(value, bool | np.bool_):
        return None if value else "false"
    if isinstance(value, Mapping):
        words = [f"{detector}:{_word(option, item)}" for detector, item in value.items()]
    elif (
        isinstance(value, Iterable)
        and not isinstance(value, str | bytes)
        and getattr(value, "ndim", 1) > 0
    ):
        words = [_word(option, item) for item in value]
    else:
        words = [_word(option, value)]
        if isinstance(value, str) and not (option.is_path and os.path.exists(words[0])):
            return words[0]  # as it would follow the flag, so perhaps several words
    if not option.is_list:
        return ",".join(words)
    return " ".join("'" + word.replace("'", r"'\''") + "'" for word in words)


def _describe(keyword: str, option: Option) -> str:
    kind = "bool" if option.type == "flag" else option.value_name or option.type
    note = f", default {option.default}" if option.default else ", required" * option.is_required
    text = textwrap.fill(option.help, 96, initial_indent="    ", subsequent_indent="    ")
    return f"{keyword} : {'list of ' * option.is_list}{kind}{note}\n{text}"


def takes_options_of(command: str) -> Callable[[Function], Function]:
    """Adds the command's options to a function's help, and to its signature for completion."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, rest = signature.parameters.values()
        lines, heading = [inspect.getdoc(function) or ""], ""
        for keyword, option in options_of(command).items():
            if keyword != option.name.replace("-", "_") or keyword in signature.parameters:
                continue
            if keyword in _ARGUMENTS:
                continue
            if option.heading != heading:
                heading = option.heading
                lines.append(f"\n{heading}\n{'-' * len(heading)}")
            lines.append(_describe(keyword, option))
            parameters.append(inspect.Parameter(keyword, rest.KEYWORD_ONLY, default=None))
        function.__doc__ = "\n".join(lines)
        function.__dict__["__signature__"] = signature.replace(parameters=[*parameters, rest])
        return function

    return decorate
