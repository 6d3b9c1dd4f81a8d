"""Reads and writes toyprof traces."""

from __future__ import annotations

import gzip
from typing import NamedTuple

from . import _native


class Range(NamedTuple):
    name: str
    nanoseconds: int


def append(path: str, entry: Range) -> None:
    _native.append(path, entry.name, entry.nanoseconds)


def read(path: str) -> list[Range]:
    with gzip.open(path, "rt", encoding="utf-8") as trace:
        fields = (line.rstrip("\n").split(" ", 1) for line in trace)
        return [Range(name, int(nanoseconds)) for nanoseconds, name in fields]
