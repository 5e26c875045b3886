"""Exceptions, which carry the program's messages."""


class Error(Exception):
    """The work failed, as when memory or a disk is full: the program's exit status 1."""


class InputError(Error, ValueError):
    """An option, a file or an array is wrong: the program's exit status 2."""
