"""Time with interrupts off, as the PIT on IRQ0 tells it: in rows of its own, at its true weight."""
import json
import re

import pytest
from harness import PROGRAMS, ROOT, compile_program, pcsamp, report, run, shares
from kernels import EXIT_DEVICE, QEMU
from lab import AOUT_TOOLS, build
from pytest import approx
from sampling import INSIDE, Run, pairs

MASKED = "[interrupts off, until unlock_and_work]"
THIRDS = dict.fromkeys(["open_work", "unlock_and_work", MASKED], 33.3)
LAP = 6_866_000  # instructions in which the timer comes round


def main_shares(profile):
    return {name: share for name, share in shares(profile).items() if share > 2.5}


@pytest.mark.parametrize("way", [{}, {"OWN_TICK": 1}, {"config": {"depth": 2}}],
                         ids=["histogram", "shared", "capture"])
@pytest.mark.parametrize("stretch", [100, 100_000, 3 * LAP + 400_000])
def test_a_stretch_of_any_length_has_its_true_weight(tmp_path, way, stretch):
    profile = Run(tmp_path, "masked.c", "-O2", STRETCH=stretch, ROUNDS=42_000_000 // stretch,
                  **way).report()
    assert main_shares(profile) == approx(THIRDS, abs=4 if stretch == 100 else 1.5)  # 4 sigma
    assert profile["account"]["taken"] == approx(5650, rel=0.05) and profile["warnings"] == []


def test_on_the_instruction_clock_a_wait_of_3_us_is_late(tmp_path):
    """Each part takes 8 us. This is all that tells of a handler, or without the program's file."""
    boot = Run(tmp_path, "masked.c", "-O2", STRETCH=1000, ROUNDS=75_000)
    late = sum(map(int, re.findall(r"^# late at \w+: (\d+)", boot.text, re.M)))
    assert 100 * late / boot.number("# kept") == approx(100 * (8 - 2.5) / 24, abs=1.7)  # 4 sigma


@pytest.mark.parametrize("way", [{}, {"OWN_TICK": 1, "config": {"depth": 4}}])
def test_a_stretch_that_sampling_ends_in_counts_too(tmp_path, way):
    profile = Run(tmp_path, "masked.c", STRETCH=10_000_000, ROUNDS=1, ENDS_MASKED=1, **way).report()
    assert main_shares(profile) == approx(
        dict.fromkeys([*THIRDS, "[interrupts off, until pcsamp_sampling_ends]"], 25), abs=1.5)


def test_a_phase_with_no_tick_on_time_counts(tmp_path):
    profile = Run(tmp_path, "masked.c", STRETCH=200_000, FIRST_MASKED=150, ROUNDS=50).report()
    assert shares(profile)["[interrupts off, until main]"] == approx(50, abs=1.5)


def test_a_cpu_that_is_slow_to_wake_is_still_idle(tmp_path):
    """With sleep=on, a halted CPU waits for the host's clock, and oversleeps."""
    program = compile_program(tmp_path, PROGRAMS / "sampler/masked.c", *INSIDE, "-DOWN_TICK",
                              "-DSTRETCH=200000", "-DROUNDS=50", "-DIDLE_TICKS=20")
    run(*QEMU, *EXIT_DEVICE, "-icount", "3,sleep=on", "-serial", f"file:{tmp_path}/log", "-kernel",
        program, status=None)
    assert set(main_shares(report(program, tmp_path / "log"))) == {*THIRDS, "[idle]"}


def test_the_three_files_alone_count_it(tmp_path):
    files = {name: (ROOT / name).read_text() for name in ("pcsampler.h", "pcsampler.c", "irq0.s")}
    files["prog.c"] = (PROGRAMS / "sampler/masked.c").read_text()
    options = [*INSIDE, f"-I{PROGRAMS}/sampler", "-DSTRETCH=5000000", "-DROUNDS=1", "-DENDS_MASKED"]
    program = build(tmp_path, AOUT_TOOLS, files, f"MORE='{' '.join(options)}'")
    text = pcsamp("run", "--timeout", 60, program).stdout
    (tmp_path / "log").write_text(text)
    assert sum(count for _, count in pairs(text)) == int(re.search(r"kept: (\d+)", text)[1])
    profile = report(tmp_path / "prog.syms", tmp_path / "log")
    assert "from-target" in profile["warning_ids"]  # a stretch so long may have been a lap longer
    assert main_shares(profile) == approx(
        dict.fromkeys([*THIRDS, "[interrupts off, until pcsamp_stop_clock]"], 25), abs=2)


def test_a_cpu_with_no_tsc_counts_it(tmp_path):
    boot = Run(tmp_path, "masked.c", STRETCH=100_000, ROUNDS=200, qemu=["-cpu", "486"])
    assert main_shares(boot.report()) == approx(THIRDS, abs=2)


def test_the_timeline_and_the_stacks_have_it(tmp_path):
    boot = Run(tmp_path, "masked.c", STRETCH=100, ROUNDS=200_000, config={"depth": 8})
    weights = {row["name"]: row["self"] for row in boot.report()["rows"]}
    assert shares(boot.report(), "total_percent")["main"] > 99
    assert f";main;{MASKED} {weights[MASKED]}\n" in pcsamp(
        "export", "--format", "folded", boot.program, boot.log).stdout
    exported = json.loads(pcsamp("export", "--format", "speedscope", boot.program, boot.log).stdout)
    frame = [each["name"] for each in exported["shared"]["frames"]].index(MASKED)
    timeline = exported["profiles"][0]
    assert sum(weight for stack, weight in zip(timeline["samples"], timeline["weights"])
               if stack[-1] == frame) / sum(timeline["weights"]) == approx(
        weights[MASKED] / sum(weights.values()))


def test_a_fixed_period_cannot_weigh_it_and_says_so(tmp_path):
    profile = Run(tmp_path, "masked.c", STRETCH=100_000, ROUNDS=100,
                  config={"fixed_period": 1}).report()
    assert "missed-ticks" in profile["warning_ids"]


def test_an_emulator_on_the_wall_clock_is_not_taken_for_masked_code(tmp_path):
    program = compile_program(tmp_path, PROGRAMS / "sampler/split.c", *INSIDE, "-DEARLY_MS=1",
                              "-DSPLIT_MS=1000")
    run(*QEMU, *EXIT_DEVICE, "-serial", f"file:{tmp_path}/log", "-kernel", program, status=None)
    profile = report(program, tmp_path / "log")
    assert "late-ticks" in profile["warning_ids"]
    assert profile["account"]["delayed"] < 0.05 * profile["samples"]


def test_a_wrapped_ring_says_what_it_covers(tmp_path):
    boot = Run(tmp_path, "split.c", EARLY_MS=1000, SPLIT_MS=2000)
    assert re.search(r"^Covers +only the last 1.82 s of the (2.99|3.00) s",
                     pcsamp("report", boot.program, boot.log).stdout, re.M)
