"""Waiting, traps and stretches with interrupts off, on a kernel that knows its own."""
import functools
import gzip
import json
import re
from collections import Counter

import pytest

from harness import ROOT, pcsamp, report
from waits import record_waits
from walkers import folded

INSTRUCTION = 8e-9
ROUNDS = 10


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    return functools.cache(lambda *options: record_waits(tmp_path_factory.mktemp("w"), *options))


@pytest.fixture(params=[(32, 1), (64, 1, "--exact"), (32, 2, "--exact"), (64, 2)], ids=str)
def recorded(request, record):
    return record(*request.param)


def rows(recorded, view, *options):
    return report(*recorded.files, "--by", view, *options)["rows"]


def instructions(count):
    return pytest.approx(count * INSTRUCTION, abs=12 * INSTRUCTION)


def waits_by_task(recorded, *options):
    waited = Counter()
    for stack, time in folded(*recorded.files, "--event", "waiting", *options).items():
        names = stack.split(";")
        task = "napper" if names[0] == "user_main" else names[1]
        waited[task, "pre-empted" if names[-1] == "[pre-empted]" else "blocked"] += time
    return waited


def test_waits_are_those_that_the_kernel_measured(recorded):
    found = waits_by_task(recorded, "--ignore", "scheduler")
    assert {("napper", "blocked"), ("hog", "pre-empted"), ("stuck", "blocked")} <= set(found)
    for key in set(found) | set(recorded.waited):
        # The kernel reads its clock a few instructions before and after. The other CPU's turn may
        # come between.
        slack = 8 * (100 if key[0] == "stuck" else 30 * recorded.waits[key])
        slack += (recorded.cpus - 1) * (recorded.waited[key] and 50_000)
        assert found[key] == pytest.approx(recorded.waited[key], abs=slack), key
    assert any(stack.startswith("user_main;nap_entry;nap;leave_cpu;switch_stacks")
               for stack in folded(*recorded.files, "--event", "waiting"))


def test_traps_are_counted_as_qemu_logs_them(recorded):
    logged = Counter(int(vector, 16) for vector in re.findall(r" v=(\w\w) ", recorded.log))
    traps = rows(recorded, "trap")
    assert {row["vector"]: row["count"] for row in traps} == logged
    assert {row["name"]: row["kind"] for row in traps if row["kind"] != "system call"} == {
        "bad_opcode": "exception", "protection_fault": "exception", "timer_entry": "interrupt",
        "signal_entry": "interrupt"}


def test_a_trap_is_timed_with_those_inside_it_but_not_while_its_task_is_away(recorded):
    traps = {row["name"]: row for row in rows(recorded, "trap")}
    for name, length in [("through_trap_gate", 400), ("through_interrupt_gate", 600),
                         ("outer_trap", 800), ("bad_opcode", 100), ("never_returns", 800)]:
        assert traps[name]["mean_seconds"] == traps[name]["max_seconds"] == instructions(length)
    for name in ("nap_entry", "timer_entry", "exit_entry"):
        assert 20 * INSTRUCTION < traps[name]["max_seconds"] < 500 * INSTRUCTION


def test_stretches_with_interrupts_off(recorded):
    stretches = rows(recorded, "masked")
    by_ends = {(row["name"], row["until"]): row for row in stretches}
    for name, until, count, length in [
            ("turns_off", "turns_on", ROUNDS, 1000), ("saves_flags", "saves_flags", ROUNDS, 3000),
            ("signals_itself", "signals_itself", ROUNDS, 2000), ("halts", "halts", 1, 700),
            ("signal_entry", "signal_entry", ROUNDS, 15), ("bad_opcode", "bad_opcode", ROUNDS, 100),
            ("through_interrupt_gate", "through_interrupt_gate", 2 * ROUNDS, 600),
            ("never_returns", "never_returns", ROUNDS, 800)]:
        row = by_ends[name, until]
        assert row["count"] == count * recorded.cpus, name
        assert row["mean_seconds"] == row["max_seconds"] == instructions(length), name
    assert not {"through_trap_gate", "outer_trap", "user_main"} & {name for name, _ in by_ends}
    assert by_ends["turns_off", "turns_on"]["stack"].endswith("kernel_main;known_lengths;turns_off")
    longest = [row["max_seconds"] for row in stretches]
    assert longest == sorted(longest, reverse=True)


def test_running_time_is_measured_though_the_recording_is_sampled(record):
    sampled, exact = rows(record(), "task"), rows(record(32, 1, "--exact"), "task")
    assert {row["name"]: row["running_seconds"] for row in sampled} == {
        row["name"]: instructions(row["self"]) for row in exact}
    hogs = [row for row in sampled if row["preempted_seconds"] > 1e-3]
    assert len(hogs) == 3 and sum(row["waiting_seconds"] for row in hogs) == pytest.approx(
        record().waited["hog", "pre-empted"] / 1e9, rel=0.01)


def test_filters_and_ranges_apply(record):
    recorded = record(64, 2)
    focused = rows(recorded, "trap", "--cpu", 1, "--focus", "outer_trap")
    assert [row["count"] for row in focused] == [
        ROUNDS, ROUNDS]
    assert {row["running_seconds"] for row in rows(recorded, "task", "--focus", "hog")} == {None}

    end = report(*recorded.files)["account"]["duration"]
    late = ["--from", end - 0.003, "--to", end - 0.001]
    assert waits_by_task(recorded, *late)["stuck", "blocked"] == pytest.approx(2e6, abs=10)
    assert {row["name"] for row in rows(recorded, "trap", "--from", end - 0.005)} <= {
        "timer_entry", "nap_entry", "exit_entry"}

    recorded = record()
    moment = next(row["max_at_seconds"] for row in rows(recorded, "masked")
                  if row["name"] == "saves_flags")
    near = ("--from", moment - 1e-7, "--to", moment + 1e-7)
    around = report(*recorded.files, "--by", "masked", *near)
    assert "saves_flags" in [row["name"] for row in around["rows"]]
    assert "rounded-range" in around["warning_ids"]


def test_only_time_with_the_recording_on_counts(record):
    recorded = record(32, 1, "--start-at", "heir", "--stop-at", "report")
    duration = report(*recorded.files)["account"]["duration"]
    assert waits_by_task(recorded)["stuck", "blocked"] == pytest.approx(1e9 * duration, abs=10)
    assert "bad_opcode" not in [row["name"] for row in rows(recorded, "trap")]
    assert "turns_off" not in [row["name"] for row in rows(recorded, "masked")]


def test_an_exit_is_seen_with_no_callers_asked_for(record):
    assert waits_by_task(record(32, 1, "--depth", "0")) == waits_by_task(record())


def test_waiting_can_be_compared(record):
    change = json.loads(pcsamp("diff", "--event", "waiting", "--format", "json", *record().files,
                               *record(32, 2, "--exact").files).stdout)
    assert {row["name"]: row["change"] for row in change["rows"]}["[pre-empted]"] < -1e6


def test_a_flame_graph_of_waiting_is_in_time(record):
    graph = pcsamp("export", "--format", "svg", "--event", "waiting", "--focus", "stuck",
                   *record().files).stdout
    shown, = re.findall(r"<title>stuck \(([\d.]+) ms waiting", graph)
    assert float(shown) == pytest.approx(record().waited["stuck", "blocked"] / 1e6, abs=0.06)


def test_waiting_is_shown_as_a_time(record):
    def shown(*command):
        return pcsamp(*command, "--event", "waiting", *record(32, 1).files).stdout

    assert '"unit":"nanoseconds"' in shown("export", "--format=speedscope")
    calls = re.findall(r"^calls=(\d+)", shown("export", "--format=callgrind"), re.M)
    assert max(map(int, calls)) <= report(*record(32, 1).files)["samples"]
    assert "slow because" not in pcsamp("report", "--event", "waiting", "--by", "task",
                                        *record(32, 1, "--cycles").files).stdout


def test_interrupts_may_be_off_in_a_function_that_does_not_turn_them_off(record):
    files = record(32, 1, "--only", "acknowledge").files
    assert "never off" not in pcsamp("report", "--by", "masked", *files).stdout


def test_a_mostly_idle_run_leads_on_to_waiting(record):
    assert "--event waiting" in record(32, 1, "--start-at", "is_alone").said
    assert "--event waiting" not in record(32, 1, "--stop-at", "is_alone").said


@pytest.mark.parametrize("options", ["--by trap", "--by masked", "--event waiting"])
def test_a_capture_from_before_says_that_it_lacks_them(options, tmp_path):
    for name in ("version-2.elf", "version-3-sampled.pcs"):
        (tmp_path / name).write_bytes(gzip.open(ROOT / f"tests/captures/{name}.gz").read())
    said = pcsamp("report", *options.split(), "version-2.elf", "version-3-sampled.pcs",
                  cwd=tmp_path, status=1)
    assert "pcsamp record" in said.stderr
