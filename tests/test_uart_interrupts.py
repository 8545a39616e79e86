"""A UART's interrupts come as through an 8259: on a rising edge, unless the line falls first."""
import pytest

from harness import PROGRAMS, compile_program, pcsamp
from machines import SAPC, as_aout, link_bare

SOURCES = PROGRAMS / "lab"
OTHER_PORT = "disabled=1 acknowledged=1 withdrawn=0 high=1 sent=5 kicked=5"
CONSOLE = "disabled=1 acknowledged=1 withdrawn=0 high=1 abc sent=5 abc kicked=5"


def lines(command, program):
    output = pcsamp(command, "--timeout", 60, program, cwd=program.parent).stdout
    return [line.strip() for line in output.splitlines()[:2]]


@pytest.mark.parametrize("command", ["run", "record"])
def test_a_program_from_cc(tmp_path, command):
    program = compile_program(tmp_path, "-O2", SOURCES / "uart.c")
    assert lines(command, program) == [CONSOLE, OTHER_PORT]


def test_an_old_binary(tmp_path):
    library = SAPC / "libc"
    program = link_bare(tmp_path / "uart.lnx", SOURCES / "uart.c", after=[library / "libc.a"],
                        before=[library / "startup0.o", library / "startup.o"])
    assert lines("run", as_aout(program)) == [OTHER_PORT, CONSOLE]


@pytest.mark.parametrize("way", [1, 2, 3], ids=["library", "direct", "own-idt"])
def test_a_programs_own_debug_handler_hears_nothing(tmp_path, way):
    program = compile_program(tmp_path, f"-DWAY={way}", SOURCES / "own_gates.c")
    assert lines("run", program) == ["traps=0"]


def test_gdb_steps_over_a_watched_port(tmp_path):
    program = compile_program(tmp_path, "-O2", SOURCES / "uart.c")
    commands = ["break kick", "continue", "next", "next"]
    shown = pcsamp("debug", "--batch", *(f"--ex={word}" for word in commands), program).stdout
    assert "UART_IER_RDI | UART_IER_THRI" in shown
    assert "tutor" not in shown and "uart_watch" not in shown
