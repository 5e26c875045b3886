"""LIGO_LW XML, written without its library."""

import gzip

TYPES = {str: "lstring", int: "int_4s", float: "real_4"}


def table(name, rows):
    """From a list of rows, each a dict with the same keys."""
    columns = "".join(
        f'<Column Name="{column}" Type="{TYPES[type(value)]}"/>\n'
        for column, value in rows[0].items()
    )
    values = ",\n".join(
        ",".join(f'"{value}"' if isinstance(value, str) else str(value) for value in row.values())
        for row in rows
    )
    stream = f'<Stream Name="{name}:table" Delimiter="," Type="Local">\n{values}\n</Stream>'
    return f'<Table Name="{name}:table">\n{columns}{stream}\n</Table>\n'


def write_xml(path, **tables):
    body = "".join(table(name, rows) for name, rows in tables.items())
    text = f"<?xml version='1.0' encoding='utf-8'?>\n<LIGO_LW>\n{body}</LIGO_LW>\n".encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path
