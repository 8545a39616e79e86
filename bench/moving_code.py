"""Generated code: the JIT example against its known shares, and the speed of a large report."""
import json
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from bench.runs import PCSAMP, ROOT, output_of

JIT_RATE = 48000  # for 100,000 samples in the methods
CHURN_RATE = 44000  # for 1,000,000 samples
WORST_ERROR = 0.65
LONGEST_REPORT = 2.0


def record(folder: Path, rate: int, *sources: Path) -> tuple[list[Path], str]:
    """Returns the program and its capture, and what it printed."""
    program, capture = folder / "program.lnx", folder / "capture"
    output_of(PCSAMP, "cc", "-O2", *sources, "-o", program)
    return [program, capture], output_of(PCSAMP, "record", "--rate", rate, "-o", capture, program)


def report(files: list[Path], *options: str) -> Any:
    return json.loads(output_of(PCSAMP, "report", "--format", "json", *options, *files))


def count_by_flat_map(files: list[Path], rows: list[Any]) -> Counter[str]:
    """As OProfile would: each address has the name of the method that lived longest there."""
    owners = {}
    for line in output_of(PCSAMP, "export", "--format", "perf-map", *files).splitlines():
        start, size, name = line.split()
        for offset in range(int(size, 16)):
            owners[int(start, 16) + offset] = re.split("[#%~]", name)[0]
    counts: Counter[str] = Counter()
    for row in rows:
        counts[owners[int(row["name"], 16)]] += row["self"]
    return counts


def compare_shares(folder: Path) -> bool:
    files, printed = record(folder, JIT_RATE, *(ROOT / "examples/jit").glob("*.c"))
    known = {name: float(share) for name, share in re.findall(r"^(\w+) +([\d.]+)%", printed, re.M)
             if not name.isdigit()}
    rows = [row for row in report(files, "--by", "address")["rows"] if row["function"] in known]
    by_time: Counter[str] = Counter()
    for row in rows:
        by_time[row["function"]] += row["self"]
    samples = by_time.total()
    shares = [{name: 100 * counts[name] / samples for name in known}
              for counts in (by_time, count_by_flat_map(files, rows))]
    errors = [max(abs(each[name] - known[name]) for name in known) for each in shares]

    print(f"examples/jit, {samples} samples in generated code")
    print(f"{'method':12} {'known':>7} {'by address and time':>21} {'one name an address':>21}")
    for name, share in known.items():
        print(f"{name:12} {share:6.2f}% {shares[0][name]:20.2f}% {shares[1][name]:20.2f}%")
    print(f"{'worst error':20} {errors[0]:20.2f}  {errors[1]:20.2f}   (target {WORST_ERROR})")
    return errors[0] <= WORST_ERROR


def time_report(folder: Path) -> bool:
    files, _ = record(folder, CHURN_RATE, ROOT / "bench/moving/churn.c")
    times = []
    for _ in range(3):
        start = time.perf_counter()
        output_of(PCSAMP, "report", *files)
        times.append(time.perf_counter() - start)
    profile = report(files)
    methods = sum(row["name"].startswith("method_") for row in profile["rows"])
    print(f"\nreport of 100000 loads, {methods} of them sampled, and {profile['samples']} samples: "
          f"{min(times):.2f} s (target {LONGEST_REPORT:.0f} s)")
    return min(times) < LONGEST_REPORT


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        met = [compare_shares(Path(folder)), time_report(Path(folder))]
    sys.exit(0 if all(met) else "a target was missed")


if __name__ == "__main__":
    main()
