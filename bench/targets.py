"""`make bench-accuracy`: measures the targets of docs/accuracy.md beside the two baselines.

Exits 1 if a target is missed."""
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable, Sequence, TypeVar

from bench import checks, costs, runs
from bench.runs import BUILDS, TEXTBOOK, WORKLOADS, Program, Run, Workload

SAMPLES = 100000
POLLS = 2000
STACKS = 5000
SEEDS = 100
SAMPLES_A_SEED = 2000

Item = TypeVar("Item")
Result = TypeVar("Result")
Row = Sequence[str]


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))


def print_table(title: str, rows: Sequence[Row]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    print(f"\n{title}\n")
    for name, *cells in rows:
        print(" ", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    sys.stdout.flush()


@dataclass
class Accuracy:
    error: float  # of the worst function, in points
    intervals: list[bool]


@dataclass
class Comparison:
    """Of one workload: pcsampler in every build, and the baselines at -O2."""
    ours: list[float]
    stacks: list[checks.StackCheck]
    textbook: Accuracy
    polling: Accuracy


def error_of_record(program: Program, workload: Workload) -> float:
    run = runs.record(program, workload, SAMPLES, workload.shift)
    return checks.worst_error(checks.reported_shares(run), checks.exact_shares(run))


def accuracy_of_baseline(run: Run, pcs: Counter[int]) -> Accuracy:
    sampled, exact = checks.shares_of_pcs(run.program, pcs), checks.exact_shares(run)
    return Accuracy(checks.worst_error(sampled, exact),
                    checks.baseline_intervals_that_hold(sampled, exact, pcs.total()))


def compare(programs: Sequence[Program], workload: Workload) -> Comparison:
    textbook = runs.run(programs[1], workload, SAMPLES, TEXTBOOK, 7)
    result = Comparison(
        [error_of_record(program, workload) for program in programs],
        [checks.check_stacks(runs.record(program, workload, STACKS, 6, depth=128))
         for program in programs],
        accuracy_of_baseline(textbook, checks.histogram(textbook)),
        # Plain QEMU has no virtual time to check idle against.
        Accuracy(0, []) if workload.name == "idle" else
        accuracy_of_baseline(*runs.poll_monitor(programs[1], workload, POLLS)))
    print("measured:", *workload_row(workload.name, result), file=sys.stderr)
    return result


def workload_row(name: str, result: Comparison) -> Row:
    return [name, *(f"{error:.2f}" for error in result.ours), f"{result.textbook.error:.2f}",
            f"{result.polling.error:.2f}" if result.polling.intervals else "-",
            str(sum(len(each.wrong) for each in result.stacks))]


def intervals_over_seeds(programs: Sequence[Program]) -> list[bool]:
    hostile = list(WORKLOADS.values())

    def with_seed(seed: int) -> list[bool]:
        workload = WORKLOADS["compressor"] if seed % 2 else hostile[seed // 2 % len(hostile)]
        return checks.intervals_that_hold(runs.record(
            programs[seed % len(programs)], workload, SAMPLES_A_SEED, workload.shift, seed=seed))

    return sum(in_parallel(with_seed, range(1, SEEDS + 1)), [])


def share_true(outcomes: Sequence[bool]) -> str:
    return f"{100 * sum(outcomes) / len(outcomes):.1f}% of {len(outcomes):,}"


def accuracy_targets(programs: Sequence[Program]) -> list[tuple[bool, Row]]:
    results = in_parallel(lambda workload: compare(programs, workload), WORKLOADS.values())
    print_table(f"Worst error of any function, in points ({SAMPLES:,} samples; {POLLS:,} polls)",
                [["workload", *BUILDS, "textbook", "polling", "wrong stacks"],
                 *map(workload_row, WORKLOADS, results)])
    baselines = [each.textbook for each in results], [each.polling for each in results]
    worst = max(max(each.ours) for each in results)
    held = intervals_over_seeds(programs)
    stacks = [check for each in results for check in each.stacks]
    checked = sum(each.checked for each in stacks)
    right = 1 - sum(len(each.wrong) for each in stacks) / checked
    return [
        (worst <= 0.65, ["worst error of any function, points", "0.65", f"{worst:.2f}",
                         *(f"{max(each.error for each in one):.1f}" for one in baselines)]),
        (len(held) >= 1000 and sum(held) >= 0.93 * len(held),
         ["95% intervals that hold the exact share", "93%", share_true(held),
          *(share_true(sum((each.intervals for each in one), [])) for one in baselines)]),
        (right >= 0.999,
         ["stacks exactly right", "99.9%", f"{100 * right:.4f}% of {checked:,}", "-", "-"]),
    ]


def at_most(figure: str, target: int, ours: float, textbook: str = "-",
            polling: str = "0") -> tuple[bool, Row]:
    return round(ours) <= target, [figure, str(target), f"{ours:.0f}", textbook, polling]


def cost_targets(framed: Program, frameless: Program) -> list[tuple[bool, Row]]:
    fixed, random, textbook = (costs.tick(framed, config) for config in
                               (costs.FIXED, costs.DEFAULT, TEXTBOOK))
    rate, textbook_rate = in_parallel(lambda own: costs.highest_rate(framed, own), [True, False])
    code, bss = costs.core_size()
    plain = f"{textbook[0]:.0f}"
    return [
        at_most("instructions a flat IRQ0 tick, fixed period", 36, fixed[0], plain),
        at_most("instructions a flat IRQ0 tick, default settings", 50, random[0], plain),
        at_most("instructions a frame, with frame pointers", 15, costs.frame(framed), "-", "-"),
        at_most("instructions a frame, without", 50, costs.frame(frameless), "-", "-"),
        at_most("port accesses a tick, fixed period", 1, fixed[1], f"{textbook[1]:.0f}"),
        at_most("port accesses a tick, random period", 3, random[1]),
        (rate >= 100000, ["highest rate with no lost tick, kHz", "100", f"{rate // 1000}",
                          f"{textbook_rate // 1000}", f"{costs.polling_rate(framed) / 1000:.1f}"]),
        at_most("the core's code, bytes", 2048, code, "-", "-"),
        at_most("the core's .bss beyond the ring, bytes", 256, bss, "-", "-"),
    ]


def print_modes(program: Program) -> None:
    def row(mode: str) -> Row:
        run = costs.run_mode(program, mode)
        instructions, ports = checks.tick_cost(run)
        return [mode, f"{instructions:.0f}", f"{ports:.1f}", f"{checks.exact_overhead(run):.2f}%",
                f"{run.report()['account']['overhead']:.2f}%"]

    print_table("Each mode's tick, on the compressor at -O2",
                [["mode", "instructions", "ports", "overhead", "as reported"],
                 *in_parallel(row, costs.MODES)])


def print_walks(framed: Program) -> None:
    print_table("More costs of a stack, in instructions", [
        ["a frame with no table", f"{costs.frame(costs.without_table(framed)):.0f}"],
        ["each further page of stack", f"{costs.stack_page(framed):.0f}"]])


def print_account(program: Program) -> None:
    rows = [[figure, f"{exact:.2f}", f"{reported:.2f}"]
            for figure, (exact, reported) in costs.account(program, 20000).items()]
    print_table("The report's account, in percent", [["figure", "oracle", "reported"], *rows])


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        programs = in_parallel(lambda build: Program(Path(folder) / f"build{build}.lnx",
                                                     *BUILDS[build]), BUILDS)
        _, framed, frameless = programs
        targets = accuracy_targets(programs) + cost_targets(framed, frameless)
        print_modes(framed)
        print_walks(framed)
        print_account(framed)
    print_table("Targets", [["figure", "target", "pcsampler", "textbook", "polling", ""],
                            *([*row, "met" if met else "MISSED"] for met, row in targets)])
    return 0 if all(met for met, _ in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
