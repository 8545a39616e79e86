"""Measures what a kernel's author is promised, on the kernels of the tests."""
import os
import tempfile
from collections import Counter
from pathlib import Path

from harness import ROOT, compile_program, pcsamp, report, shares
from kernels import (SOURCES, bochs, boot, build_kernel, exact_counts, example_errors, make_iso,
                     oracle, wait_for_text, worst_error)

STUB_RATE = 10000


def show(label: str, text: str) -> None:
    print(f"  {label:<42} {text}", flush=True)


def stub_bias(folder: Path) -> None:
    print("Sampling through the gdb stub: the worst function's error, against exact counts")
    kernel, capture = build_kernel(folder, "unaware.c"), folder / "capture"
    boot(kernel, folder / "log", "short-mixture", *oracle(folder / "counts"))
    exact: Counter[str] = exact_counts(folder / "counts", kernel)
    pcsamp("record", "--clock", "gdb-stub", "--rate", STUB_RATE, "--depth", 0, "-o", capture,
           kernel, "--", "-append", "mixture", timeout=1200,
           env={**os.environ, "PCSAMP_QEMU": str(ROOT / "tests/qemu-without-plugins")})
    profile = report(kernel, capture, "--no-inline")
    show("record, in a QEMU with no plugins",
         f"{worst_error(shares(profile), exact):.2f} points in {profile['samples']:,} samples")


def example(folder: Path) -> None:
    print("examples/kernel: the worst error, against exact counts (target: 1 point)")
    by_task, by_function, samples = example_errors(folder)
    show("by task", f"{by_task:.2f} points in {samples:,} samples")
    show("by function", f"{by_function:.2f} points")
    assert max(by_task, by_function) < 1


def show_account(label: str, program: Path, log: Path) -> None:
    account = report(program, log)["account"]
    show(label, "{taken:,} taken in {duration:.1f} s: {kept:,} kept, {dropped:,} dropped, "
                "{lost:,} lost, {missed} missed".format(**account))
    assert account["complete"] and account["kept"] == account["taken"]


def long_stream(folder: Path) -> None:
    print("Streams at the default rate, from the sampler's fixed buffer")
    kernel, log = build_kernel(folder, "scenarios.c"), folder / "log"
    boot(kernel, log, "stream_for_ten_minutes", timeout=1200)
    show_account("ten minutes of virtual time", kernel, log)


def timed_uart(folder: Path) -> None:
    program = compile_program(folder, "-O2", "-Dmain=pctest_main", ROOT / "pctest.c",
                              SOURCES / "slow_line.c")
    with bochs(folder, make_iso(program, folder / "stream.iso")) as log:
        wait_for_text(log, "dumped")
    show_account("pctest, on Bochs's UART at 115200 baud", program, log)


def main() -> None:
    for part in (stub_bias, example, long_stream, timed_uart):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
