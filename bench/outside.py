"""The recorder from outside against its targets, on the kernels of the tests and the workloads."""
import bisect
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Sequence

from bench import runs
from bench.tables import Row, cost_of, judged, least_seconds, missed, print_table
from harness import PCSAMP, PROGRAMS, ROOT, compile_program, report, run
from kernels import make_iso
from long_mode import TOOLS
from machines import link_bare
from walkers import (LOW_BITS, SOURCES, STYLES, build_walkers, folded, judge_stacks, oracle_counts,
                     record, recorded_counts, watching_oracle)

ARCHITECTURES = ["i386", "x86-64"]
WALKS = 5000
SAMPLES = 100000
INSTRUCTIONS_PER_SECOND = 125e6
REPEATS = 5
MODES = {"run": ["run"],
         "record --clock nmi": ["record", "-o", os.devnull, "--clock", "nmi"],
         "record": ["record", "-o", os.devnull, "--clock", "outside"],
         "record --exact": ["record", "-o", os.devnull, "--exact"],
         "record --trace": ["record", "-o", os.devnull, "--trace"]}
TIME_TARGETS = {"record --clock nmi": 100, "record": 2, "record --exact": 3, "record --trace": 5}
MEMORY_MODES = ["run", "record", "record --exact", "record --trace"]
BOOT_MODES = ["run", "record", "record --exact"]


def exactness(folder: Path, style: str) -> Row:
    kernel = build_walkers(folder, style, f"-DWALKS={WALKS}")
    exact, sampled, counts = folder / "exact", folder / "sampled", folder / "counts"
    record(kernel, exact, "--exact", qemu=watching_oracle(kernel, counts))
    ours, truth = recorded_counts(kernel, exact), oracle_counts(counts)
    differing = sum(ours[address] != truth[address] for address in {*ours, *truth})
    walks = sum(row["calls"] for row in report(kernel, exact)["rows"]
                if row["name"].split()[0] == "walk")
    known = WALKS * (2 if style == "x86-64" else 4)
    record(kernel, sampled, "--rate", int(SAMPLES * INSTRUCTIONS_PER_SECOND / truth.total()))

    cells = [style, f"{truth.total():,}", judged(f"{differing} of {len(truth):,}", not differing),
             judged(f"{walks:,} of {known:,}", walks == known)]
    for capture in exact, sampled:
        right, marked, wrong = (part.total()
                                for part in judge_stacks(folded(kernel, capture), style))
        share = 100 * right / (right + marked + wrong)
        cells.append(judged(f"{int(1000 * share) / 1000:g}%; {marked} marked, {wrong} wrong",
                            share >= 99.9))
    return cells


def by_function(counts: Counter[int], *programs: Path) -> Counter[int]:
    """By each function's address. The two user programs differ only in a constant."""
    starts = sorted({0} | {int(line.split()[0], 16) & LOW_BITS for program in programs
                           for line in run(TOOLS + "nm", program).stdout.splitlines()
                           if line.split()[1] in "tT"})
    sums: Counter[int] = Counter()
    for address, count in counts.items():
        sums[starts[bisect.bisect(starts, address) - 1]] += count
    return sums


def sampling_error(folder: Path, style: str, cpus: int) -> str:
    kernel = build_walkers(folder, style, f"-DWALKS={WALKS}", *["-DSECOND_CPU"] * (cpus > 1))
    capture, counts, user = folder / "capture", folder / "counts", folder / "user/primes.elf"
    qemu = ["-smp", str(cpus), *watching_oracle(kernel, counts)]
    record(kernel, capture, qemu=qemu)
    rate = int(SAMPLES * INSTRUCTIONS_PER_SECOND / oracle_counts(counts).total())
    record(kernel, capture, "--rate", rate, qemu=qemu)

    truth = by_function(oracle_counts(counts), kernel, user)
    ours = by_function(recorded_counts(kernel, capture), kernel, user)
    error = max(100 * abs(ours[key] / ours.total() - truth[key] / truth.total())
                for key in {*ours, *truth})
    return judged(f"{error:.2f} in {ours.total():,} samples", error <= 0.65)


def command(mode: str, *operands: object) -> list[object]:
    return [PCSAMP, *MODES[mode], "--timeout", 600, *operands]


def cpu_time(name: str, operands: Sequence[object], is_sapc: bool) -> Row:
    modes = [mode for mode in MODES if is_sapc or "nmi" not in mode]
    seconds = dict(zip(modes, least_seconds([command(mode, *operands) for mode in modes], REPEATS)))
    ratios = {mode: seconds[mode] / seconds["run"] for mode in modes}
    return [name, f"{seconds['run']:.2f} s",
            *(judged(f"{ratios[mode]:.2f}", ratios[mode] <= target) if mode in modes else "-"
              for mode, target in TIME_TARGETS.items())]


def fibonacci(folder: Path, depth: int) -> Path:
    return Path(compile_program(folder, "-O1", f"-DDEPTH={depth}", SOURCES / "shapes.c",
                                name=f"fibonacci-{depth}.lnx"))


def cpu_times(folder: Path) -> list[Row]:
    program = runs.Program(folder / "workloads.lnx", "-O2")
    rows = []
    for name in "compressor", "interpreter":
        settings = program.qemu_arguments(runs.WORKLOADS[name], 3 * runs.RATE, runs.UNSAMPLED,
                                          runs.DEFAULT_SHIFT)[2:]  # without the oracle
        rows.append(cpu_time(name, [program.path, "--", *settings], True))
    bytecode = compile_program(folder, "-O2", ROOT / "bench/target/bytecode.c", name="bytecode.lnx")
    rows.append(cpu_time("bytecode", [bytecode], True))
    rows.append(cpu_time("fibonacci(34)", [fibonacci(folder, 34)], True))
    for style in ARCHITECTURES:
        kernel = build_walkers(folder / f"timed {style}", style, "-DWALKS=100000")
        rows.append(cpu_time(f"{style} kernel", [kernel], False))
    return rows


def boot_time(name: str, *operands: object) -> Row:
    plain, *recorded = least_seconds([command(mode, *operands) for mode in BOOT_MODES], REPEATS)
    return [name, f"{plain:.2f} s", *(f"{seconds - plain:+.2f} s" for seconds in recorded)]


def boot_times(folder: Path) -> list[Row]:
    """Of programs that end at once, so that all the time goes before they begin."""
    kernel = link_bare(folder / "short.elf", PROGRAMS / "boot/moved.S", "-DLOADED=0x100000",
                       address="100000")
    (folder / "empty.c").write_text("long efi_main(long a, long b) { return a * b - b * a; }")
    run("clang", "-target", "x86_64-unknown-windows", "-c", "empty.c", cwd=folder)
    run("lld-link", "-subsystem:efi_application", "-entry:efi_main", "-debug:dwarf",
        "-out:empty.efi", "empty.o", cwd=folder)
    return [boot_time("SeaBIOS", kernel),
            boot_time("SeaBIOS and GRUB", make_iso(kernel, folder / "short.iso"), kernel),
            boot_time("OVMF", folder / "empty.efi")]


def memory(name: str, short: Path, long: Path) -> Row:
    return [name, *(" to ".join(f"{cost_of(command(mode, program)).mebibytes:.0f}"
                                for program in (short, long))
                    for mode in MEMORY_MODES)]


def memories(folder: Path) -> list[Row]:
    rows = [memory("fibonacci(30) to (35)", fibonacci(folder, 30), fibonacci(folder, 35))]
    for style in ARCHITECTURES:
        short, long = (build_walkers(folder / f"{walks} {style}", style, f"-DWALKS={walks}")
                       for walks in (10000, 100000))
        rows.append(memory(f"{style} kernel", short, long))
    return rows


def main(folder: Path) -> None:
    print_table("Exact counts (target: equal), and stacks that are right (target: 99.9%)", [
        ["kernel", "instructions", "addresses that differ", "calls counted", "stacks, exact",
         "stacks, sampled"],
        *(exactness(folder / str(number), style) for number, style in enumerate(STYLES))])
    print_table("The worst function's error, in points (target: 0.65)", [
        ["kernel", "one CPU", "two CPUs"],
        *([style, *(sampling_error(folder / f"{cpus} {style}", style, cpus) for cpus in (1, 2))]
          for style in ARCHITECTURES)])
    print_table("CPU time over a plain run (targets: 2 sampled, 3 exact, 5 traced)",
                [["program", *MODES], *cpu_times(folder)])
    print_table("CPU time before the program begins, and what recording adds to it",
                [["boot", *BOOT_MODES], *boot_times(folder)])
    print_table("QEMU's peak memory in MiB, at one and at ten times the length",
                [["program", *MEMORY_MODES], *memories(folder)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
    sys.exit(1 if missed else 0)
