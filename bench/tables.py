"""What the benchmarks share: work on every core, costs, and tables that paste into the docs."""
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Iterable, NamedTuple, Sequence, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Row = Sequence[str]

missed: list[str] = []


class Cost(NamedTuple):
    seconds: float  # of CPU time, with its children's
    mebibytes: float  # at the peak


def judged(text: str, is_met: bool) -> str:
    if not is_met:
        missed.append(text)
    return text if is_met else text + " (missed)"


def cost_of(command: Sequence[object]) -> Cost:
    process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def least_seconds(commands: Sequence[Sequence[object]], repeats: int) -> list[float]:
    """Each has its turn in every round, so that a slow spell of the host strikes them alike."""
    rounds = [[cost_of(command).seconds for command in commands] for _ in range(repeats)]
    return [min(seconds) for seconds in zip(*rounds)]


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
