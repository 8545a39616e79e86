"""What `record` and `report` show of a crash: its exceptions, each CPU's stack, the last calls."""
from types import SimpleNamespace

import pytest

from harness import PROGRAMS, compile_program, pcsamp, report, run
from long_mode import GCC

SOURCE = PROGRAMS / "waits/crashes.c"
UNMAPPED = "0x40000010"
DOUBLE_FAULT = (8, None, False)


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
                if text in line)


def crash(folder, function, *options, bits=32, cpus=1, idle_cpus=0, status=125):
    kernel, capture = folder / "kernel.elf", folder / "capture"
    # This kernel uses none of the handlers that entry.S names.
    run(*GCC, f"-m{bits}", f"-DCPUS={cpus}", f"-DCRASH={function}", PROGRAMS / "waits/entry.S",
        SOURCE, "-Wl,-Ttext=0x100000,-z,noexecstack,--unresolved-symbols=ignore-all", "-o", kernel)
    said = pcsamp("record", "--timeout", 60, "-o", capture, *options, kernel, "--",
                  "-smp", cpus + idle_cpus, status=status)
    profile = report(kernel, capture)
    return SimpleNamespace(said=said.stdout, cpus=profile["crash"], capture=capture,
                           ending=profile["account"]["ending"])


def functions(frames):
    return [frame["function"] for frame in frames]


def chain(cpu):
    return [(trap["vector"], trap["address"], trap["delivered"]) for trap in cpu["exceptions"]]


@pytest.mark.parametrize("bits, cpus, options", [
    (32, 1, []), (64, 1, ["--exact", "--depth", 1]), (32, 2, ["--only", "step"]), (64, 2, [])])
def test_a_fault_in_a_handler_ends_in_a_panic(tmp_path, bits, cpus, options):
    crashed = crash(tmp_path, "with_both_gates", *options, bits=bits, cpus=cpus)
    cpu = crashed.cpus[-1]
    assert len(crashed.cpus) == cpus and chain(cpu) == [(6, None, True), (14, UNMAPPED, True)]
    assert [trap["line"] for trap in cpu["exceptions"]] == [
        line_of("the bad opcode"), line_of("the stray write")]
    assert functions(cpu["stack"])[:8] == [
        "panic", "on_page_fault", "stray_write", "on_bad_opcode", "bad_opcode_here",
        "without_second_gate", "with_both_gates", "kernel_main"]
    assert cpu["stack"][7]["line"] == line_of("CRASH();")
    assert [(call["callee"], call["function"], call["times"]) for call in cpu["calls"]][:4] == [
        ("bad_opcode_here", "without_second_gate", 1),
        ("without_second_gate", "with_both_gates", 1), ("with_both_gates", "kernel_main", 1),
        ("step", "kernel_main", 10)]
    assert cpus == 1 or functions(crashed.cpus[0]["stack"])[:2] == ["bystander", "kernel_main"]
    for text in crashed.said, pcsamp("report", crashed.capture).stdout:
        assert f"{UNMAPPED} in stray_write  crashes.c:{line_of('the stray write')}\n" in text


@pytest.mark.parametrize("bits, cpus", [(32, 2), (64, 1)])
def test_a_triple_fault_has_the_exceptions_that_no_handler_saw(tmp_path, bits, cpus):
    crashed = crash(tmp_path, "without_second_gate", bits=bits, cpus=cpus)
    assert [chain(cpu) for cpu in crashed.cpus] == [[]] * (cpus - 1) + [
        [(6, None, True), (14, UNMAPPED, False), DOUBLE_FAULT]]
    assert crashed.cpus[-1]["stack"][0]["line"] == line_of("the stray write")
    assert crashed.ending["function"] == "stray_write"


@pytest.mark.parametrize("function, first", [
    ("bad_opcode_here", (6, None, False)), ("divides", (0, None, False)),
    ("divides_words", (0, None, False)),
    ("breaks", (3, None, False)), ("jumps_astray", (14, UNMAPPED, False)),
    ("takes_an_interrupt", (None, None, False)), ("reboots", None)])
def test_the_cause_of_a_reset_is_told(tmp_path, function, first):
    cpu, = crash(tmp_path, function).cpus
    assert chain(cpu) == ([first, DOUBLE_FAULT] if first else [])
    assert functions(cpu["stack"])[0] == cpu["calls"][0]["callee"] == function


def test_a_deep_stack_is_folded(tmp_path):
    cpu, = crash(tmp_path, "sinks").cpus
    assert cpu["folded"] and functions(cpu["stack"])[:4] == ["panic", *["sinks"] * 2, "kernel_main"]
    assert [call["callee"] for call in cpu["calls"]] == ["panic", "sinks"]


def test_a_long_chain_of_exceptions_is_cut(tmp_path):
    crashed = crash(tmp_path, "faults_again")
    cpu, = crashed.cpus
    assert [trap["more"] for trap in cpu["exceptions"]] == [0] * 7 + [42]
    assert f"    ... {len(cpu['stack']) - 48} more\n" in crashed.said


def test_a_cpu_that_was_never_started_is_left_out(tmp_path):
    assert len(crash(tmp_path, "gives_up", idle_cpus=1).cpus) == 1


def test_the_firmwares_timer_is_no_double_fault(tmp_path):
    assert crash(tmp_path, "halts_at_a_tick", status=0).cpus == []


def test_a_panic_that_switches_off_is_told_from_one_after_that(tmp_path):
    assert crash(tmp_path, "gives_up").ending["function"] == "panic"
    assert crash(tmp_path, "ends_well", status=0).cpus == []


def test_a_lab_programs_fault_has_its_stack(tmp_path):
    program = compile_program(tmp_path, PROGRAMS / "machine/endings.c")
    pcsamp("record", "-o", tmp_path / "p.pcs", program, input="d0\n", status=125)
    cpu, = report(program, tmp_path / "p.pcs")["crash"]
    assert chain(cpu) == [(0, None, True)] and {"misbehave", "main"} < {*functions(cpu["stack"])}
