"""The time and memory of `pcsamp report` on a big profile, beside Go's `pprof -top`."""
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench.runs import output_of
from bench.tables import print_table

BUILD = Path(__file__).resolve().parent.parent / "build"
PCSAMP, PROGRAM = BUILD / "bin/pcsamp", BUILD / "bench/big/big.elf"
SAMPLES = 1_000_000
CAPTURE = PROGRAM.with_name(f"{SAMPLES}.pcs")
ROUNDS = 5


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(samples: int, *command: object) -> Cost:
    """Also checks that the command counted all the samples."""
    result = subprocess.run(["/usr/bin/time", "-f", "%e %M", *map(str, command)], check=True,
                            capture_output=True, text=True)
    if not re.search(rf"\b{samples} (kept|total)", result.stdout):
        raise RuntimeError(f"{command[0]} did not count {samples} samples")
    seconds, kibibytes = result.stderr.split()[-2:]
    return Cost(float(seconds), int(kibibytes) / 1024)


def measure_all(folder: Path) -> list[Cost]:
    """The best of several rounds, in each of which every command has its turn."""
    exported, tenfold = folder / "big.pb.gz", folder / "tenfold.pcs"
    output_of(PCSAMP, "export", "--format", "pprof", "-o", exported, PROGRAM, CAPTURE)
    with tenfold.open("w") as file:
        subprocess.run([BUILD / "bench/big_capture", PROGRAM, str(10 * SAMPLES)], stdout=file,
                       check=True)
    pprof = output_of("go", "tool", "-n", "pprof").strip()
    rounds = [(measure(SAMPLES, pprof, "-top", "-sample_index=samples", exported),
               measure(SAMPLES, PCSAMP, "report", PROGRAM, CAPTURE),
               measure(10 * SAMPLES, PCSAMP, "report", PROGRAM, tenfold)) for _ in range(ROUNDS)]
    return [min(costs) for costs in zip(*rounds)]


def main() -> int:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        pprof, ours, tenfold = measure_all(Path(folder))
    costs = [("pprof -top", pprof), ("pcsamp report", ours), ("at ten times the samples", tenfold)]
    ratios = [("time, to pprof's", ours.seconds / pprof.seconds, 0.5),
              ("peak memory, to pprof's", ours.mebibytes / pprof.mebibytes, 0.5),
              ("time at ten times the samples", tenfold.seconds / ours.seconds, 11),
              ("memory at ten times the samples", tenfold.mebibytes / ours.mebibytes, 1.1)]

    print_table("1,000,000 samples, 100,000 distinct stacks 16 deep, 5,000 functions",
                [["command", "seconds", "peak MiB"]]
                + [[name, f"{cost.seconds:.2f}", f"{cost.mebibytes:.0f}"] for name, cost in costs])
    print_table("Ratios", [["figure", "ratio", "at most", ""]]
                + [[name, f"{ratio:.2f}", f"{limit}", "met" if ratio <= limit else "MISSED"]
                   for name, ratio, limit in ratios])
    return int(any(ratio > limit for _, ratio, limit in ratios))


if __name__ == "__main__":
    sys.exit(main())
