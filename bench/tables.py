"""What the benchmarks share: work on every core, and tables that paste into the docs."""
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Iterable, Sequence, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Row = Sequence[str]


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))


def print_table(title: str, rows: Sequence[Row]) -> None:
    """In Markdown. The first row is the head."""
    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print(f"\n{title}\n")
    for name, *cells in rows[0], rule, *rows[1:]:
        print("|", " | ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]), "|",
              flush=True)
