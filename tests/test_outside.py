"""`pcsamp record` through the plugin: true stacks and counts, of a guest that is left alone."""
import gzip
import os
import signal
from collections import Counter

import pytest

from harness import (PROGRAMS, ROOT, WAIT_SECONDS, compile_program, pcsamp, report, shares,
                     wait_until)
from machines import qemu_of, started, type_and_await
from walkers import (SOURCES, STYLES, build_walkers, folded, judge_stacks, oracle_counts, record,
                     recorded_counts, watching_oracle)


def by_name(profile, column):
    return {row["name"]: row[column] for row in profile["rows"]}


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    built = {}

    def kernel_of(style):
        if style not in built:
            built[style] = build_walkers(tmp_path_factory.mktemp("walkers"), style, "-DWALKS=1000")
        return built[style]
    return kernel_of


@pytest.mark.parametrize("style", STYLES)
def test_every_instruction_is_counted_under_its_true_stack(kernels, style, tmp_path):
    kernel, capture = kernels(style), tmp_path / "capture"
    record(kernel, capture, "--exact", qemu=watching_oracle(kernel, tmp_path / "counts"))
    right, marked, wrong = judge_stacks(folded(kernel, capture), style)
    assert not wrong and marked.total() < 100 and right.total() > 2e6
    assert sum(weight for stack, weight in right.items() if ";serve_" in stack) > 1e5
    assert recorded_counts(kernel, capture) == oracle_counts(tmp_path / "counts")


@pytest.mark.parametrize("style", ["i386", "x86-64"])
def test_two_cpus_are_each_counted_truly(style, tmp_path):
    kernel = build_walkers(tmp_path, style, "-DWALKS=300", "-DROUNDS=50", "-DSECOND_CPU")
    capture = tmp_path / "capture"
    record(kernel, capture, "--exact", qemu=["-smp", "2"])
    assert not judge_stacks(folded(kernel, capture), style)[2]
    first, second = (by_name(report(kernel, capture, "--cpu", cpu), "calls") for cpu in (0, 1))
    assert second["second_cpu_work"] == 50 and "second_cpu_work" not in first
    walks = sum(calls for name, calls in first.items() if name.split()[0] == "walk")
    assert walks == 300 * (4 if style == "i386" else 2) and "serve" not in second


@pytest.mark.parametrize("style", ["i386", "x86-64"])
def test_samples_agree_with_the_counts(kernels, style, tmp_path):
    kernel = kernels(style)
    record(kernel, tmp_path / "exact", "--exact")
    record(kernel, tmp_path / "sampled", "--rate", 1000000)
    exact, sampled = (report(kernel, tmp_path / name) for name in ("exact", "sampled"))
    assert sampled["samples"] == pytest.approx(exact["samples"] / 125, rel=0.01)
    assert shares(sampled) == pytest.approx(
        {name: shares(exact).get(name) for name in shares(sampled)}, abs=1)
    assert not judge_stacks(folded(kernel, tmp_path / "sampled"), style)[2]
    programs = shares(report(kernel, tmp_path / "sampled", "--by", "program"))
    assert programs["primes.elf"] == pytest.approx(programs["sort.elf"], abs=4)


def test_the_guest_cannot_tell(kernels, tmp_path):
    """It prints the TSC, and a checksum of its stacks, page tables and screen."""
    kernel = kernels("i386")
    plain = pcsamp("run", "--timeout", 60, kernel).stdout
    assert len(plain.split()) == 2
    for options in [], ["--exact"]:
        assert record(kernel, os.devnull, *options).stdout == plain


def test_a_32_bit_kernel_under_the_64_bit_qemu(kernels, tmp_path, monkeypatch):
    kernel = kernels("i386")
    record(kernel, tmp_path / "32", "--exact")
    monkeypatch.setenv("PCSAMP_QEMU", "qemu-system-x86_64")
    record(kernel, tmp_path / "64", "--exact")
    under_32, under_64 = (by_name(report(kernel, tmp_path / name, "--user"), "calls")
                          for name in ("32", "64"))
    assert under_32 == under_64 and not judge_stacks(folded(kernel, tmp_path / "64"), "i386")[2]


def test_code_that_is_mapped_twice_counts_where_it_ran(kernels, tmp_path):
    kernel = kernels("i386")
    record(kernel, tmp_path / "capture", "--exact", "--stop-at", "switch_stack")
    counts = recorded_counts(kernel, tmp_path / "capture", mask=0xffffffff)
    loop = [address for address, count in counts.items() if count == 3000]
    assert loop and all(counts[address - 0xc0000000] == 1000 for address in loop)


def test_a_user_programs_function_can_start_the_recording(kernels, tmp_path):
    kernel = kernels("x86-64")
    record(kernel, tmp_path / "capture", "--exact", "--start-at", "leaf_bab", "--stop-at", "linger")
    running = {stack.split(";")[-1] for stack in folded(kernel, tmp_path / "capture", "--user")}
    assert "leaf_bab" in running and "walker_main" not in running


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("shapes"), "-O1", SOURCES / "shapes.c")


def record_shapes(program, capture, *options, **run_options):
    return pcsamp("record", "--timeout", 100, "-o", capture, *options, program, **run_options)


def test_calls_are_counted_through_recursion_longjmp_and_tricks(shapes, tmp_path):
    capture = tmp_path / "capture"
    record_shapes(shapes, capture, "--exact")
    calls = by_name(report(shapes, capture), "calls")
    assert [calls[name] for name in ("fibonacci", "ping", "pong", "bottom", "throw_from", "catcher",
                                     "finds_its_address", "main")] == [
        21891, 1001, 1000, 1, 18, 3, 3, 1]
    stacks = Counter({stack.partition("main;")[2]: weight
                      for stack, weight in folded(shapes, capture).items()})
    assert stacks["catcher"] > 6000
    assert stacks["across_pages"] == 3 * (1 + 100 * 5 + 1)
    assert {stack for stack in stacks if "by_return" in stack or "its_address" in stack} == {
        "through_retpoline;reached_by_return", "finds_its_address"}
    # The folding of a recursion leaves each of its functions on the stack.
    assert [stack for stack in stacks if "bottom" in stack] == ["ping;pong;ping;bottom"]
    assert max(stack.count(";") for stack in stacks) < 8

    record_shapes(shapes, tmp_path / "again", "--exact")
    assert (tmp_path / "again").read_bytes() == capture.read_bytes()


@pytest.mark.parametrize("mode", [["--exact"], ["--rate", 1000000]])
def test_the_depth_keeps_the_innermost_callers(shapes, tmp_path, mode):
    record_shapes(shapes, tmp_path / "capture", "--depth", 2, *mode)
    stacks = folded(shapes, tmp_path / "capture")
    assert [stack for stack in stacks if "bottom" in stack] == ["[cut stack];pong;ping;bottom"]


def test_only_what_lies_between_the_two_functions_is_recorded(shapes, tmp_path):
    record_shapes(shapes, tmp_path / "capture", "--exact", "--start-at", "opening", "--stop-at",
                  "closing")
    profile = report(shapes, tmp_path / "capture")
    assert {name: calls for name, calls in by_name(profile, "calls").items() if calls} == {
        "opening": 3, "inside": 3}
    assert shares(profile, "total_percent")["main"] == 100
    assert profile["account"]["duration"] == pytest.approx(profile["samples"] * 8e-9)


def test_the_programs_own_on_and_off_bound_the_profile(tmp_path):
    (tmp_path / "p.c").write_text("""#include <pcsampler.h>
        void before(void) {} void during(void) {} void between(void) {}
        int main(void) {
            before(); PCsamp_on(); during(); PCsamp_off();
            between(); PCsamp_on(); during(); PCsamp_off(); between(); }""")
    pcsamp("record", "--timeout", 60, "--exact", "p.c", cwd=tmp_path)
    calls = by_name(report(tmp_path / "p.lnx", tmp_path / "p.pcs"), "calls")
    assert {name: count for name, count in calls.items() if count} == {"during": 2}


def test_a_program_that_has_them_and_calls_neither_is_recorded_whole(tmp_path):
    (tmp_path / "p.c").write_text("""#include <pcsampler.h>
        volatile int never; void work(void) {}
        int main(void) { if (never) PCsamp_on(); work(); }""")
    pcsamp("record", "--timeout", 60, "--exact", "p.c", cwd=tmp_path)
    assert by_name(report(tmp_path / "p.lnx", tmp_path / "p.pcs"), "calls")["work"] == 1


def test_idle_time_is_measured_and_hlt_lasts_as_long_as_ever(tmp_path):
    program = compile_program(tmp_path, "-O1", "-DIDLE", SOURCES / "shapes.c")
    assert "ticks=50" in record_shapes(program, tmp_path / "sampled").stdout
    stacks = folded(program, tmp_path / "sampled")
    asleep = sum(weight for stack, weight in stacks.items() if stack.endswith("doze;[idle]"))
    assert asleep / stacks.total() == pytest.approx(0.75, abs=0.015)
    assert stacks.total() == pytest.approx(0.5 * 5500, rel=0.03)

    record_shapes(program, tmp_path / "exact", "--exact")
    account = report(program, tmp_path / "exact")["account"]
    assert account["idle_seconds"] / account["duration"] == pytest.approx(0.75, abs=0.01)


def test_cpus_that_never_start_add_no_idle_time(tmp_path):
    program = compile_program(tmp_path, "-O1", "-DIDLE", SOURCES / "shapes.c")
    idle = []
    for cpus in 1, 4:
        pcsamp("record", "--timeout", 100, "-o", tmp_path / "p.pcs", program, "--", "-smp", cpus)
        idle.append(report(program, tmp_path / "p.pcs")["account"]["idle_seconds"])
    assert idle[1] == pytest.approx(idle[0], abs=0.005)


@pytest.mark.parametrize("options, status, message", [
    (["--start-at", "nonesuch"], 1, "no function nonesuch"),
    (["--start-at", "irq0inthandc"], 1, "irq0inthandc was never called"),
    (["--stop-at", "irq0inthandc"], 0, "goes on to the end"),
    (["--exact", "--clock", "pit"], 2, "--clock pit"),
    (["--exact", "--rate", 100], 2, "no --rate")])
def test_what_cannot_be_obeyed_is_said(shapes, tmp_path, options, status, message):
    assert message in record_shapes(shapes, tmp_path / "capture", *options, status=status).stderr
    assert (tmp_path / "capture").exists() == (status == 0)


def test_a_full_disk_ends_the_run(endings):
    said = pcsamp("record", "--timeout", 60, "-o", "/dev/full", endings, input="l\n", status=1)
    assert "No space left" in said.stderr


def test_without_plugins_it_falls_back_and_says_so(shapes, tmp_path, monkeypatch):
    monkeypatch.setenv("PCSAMP_QEMU", str(ROOT / "tests/qemu-without-plugins"))
    assert "cannot load the plugin" in record_shapes(shapes, tmp_path / "capture").stderr
    assert "nmi" in report(shapes, tmp_path / "capture")["account"]["clock"]
    assert "--exact needs" in record_shapes(shapes, tmp_path / "no", "--exact", status=1).stderr
    said = record_shapes(shapes, tmp_path / "no", "--clock", "outside", status=1).stderr
    assert "leave out --clock" in said


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("endings"), PROGRAMS / "machine/endings.c")


@pytest.mark.parametrize("mode, victim", [([], "pcsamp"), (["--exact"], "qemu")])
def test_a_killed_run_leaves_its_profile_so_far(endings, tmp_path, mode, victim):
    capture = tmp_path / "capture"
    with started("record", *mode, "-o", capture, endings,
                 env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        type_and_await(process, b"l")
        size = capture.stat().st_size
        wait_until(lambda: capture.stat().st_size > size + 4000)
        os.kill(qemu_of(process) if victim == "qemu" else process.pid, signal.SIGKILL)
        process.wait(WAIT_SECONDS)
    profile = report(endings, capture)
    assert by_name(profile, "self")["work"] > 100 and not profile["account"]["complete"]


@pytest.mark.parametrize("name, weights", [
    ("2-sampled", [7292, 131, 19, 0]), ("2-exact", [210691, 80004, 12128, 4]),
    ("3-sampled", [1860, 647, 94, 0]), ("3-exact", [209423, 80004, 12084, 4])])
def test_a_capture_of_each_format_version_still_opens_whole(tmp_path, name, weights):
    for file in "version-2.elf", f"version-{name}.pcs":
        packed = ROOT / f"tests/captures/{file}.gz"
        (tmp_path / file).write_bytes(gzip.decompress(packed.read_bytes()))
    profile = report(tmp_path / "version-2.elf", tmp_path / f"version-{name}.pcs")
    account = profile["account"]
    assert account["complete"] and account["lost"] == 0
    totals = by_name(profile, "total")
    assert [account["kept"], totals["second_cpu_work"], totals["serve"],
            by_name(profile, "self").get("trampoline", 0)] == weights
