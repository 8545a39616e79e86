"""pcsamp run: how programs end, the console, and what is left afterwards."""
import fcntl
import os
import pty
import re
import signal
import termios

import pytest

from harness import WAIT_SECONDS, compile_program, pcsamp, run, wait_until
from machines import (FAULT_STATUS, SOURCES, cpu_seconds, is_gone, link_as_lab, qemu_of, read_until,
                      started, type_and_await)


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("endings"), SOURCES / "endings.c")


def test_a_return_from_main_is_success_and_adds_no_output(endings):
    result = pcsamp("run", endings, input="r\n")
    assert (result.stdout, result.stderr) == ("r\nready\n", "")


def test_a_breakpoint_is_success_with_tutors_line(endings):
    output = pcsamp("run", endings, input="b\n").stdout
    assert re.search(r"^stopping\nException 3 at EIP=0010[0-9a-f]{4}: Breakpoint\n\Z", output, re.M)


@pytest.mark.parametrize("status", [1, 124, 128, 255])
def test_exit_gives_its_status_and_no_complaint(endings, status):
    assert pcsamp("run", endings, input=f"e{status}\n", status=status).stderr == ""


@pytest.mark.parametrize("how, vector, name, detail", [
    ("d", 0, "Divide error", "CS=00000010"),
    ("u", 6, "Invalid opcode", "ESI=12345678"),
    ("s", 8, "Double fault", "ESP=00900000"),
    ("g", 13, "General protection violation", "error=00001230"),
    ("p", 14, "Page fault", "CR2=00800000"),
    ("i", 128, "Interrupt with no handler", "ESP=003ff"),
])
def test_a_fault_is_named_with_its_place_and_registers(endings, how, vector, name, detail):
    result = pcsamp("run", endings, input=how + "\n", status=FAULT_STATUS)
    assert re.search(f"Exception {vector} at EIP=0010....: {name}\nEAX=", result.stdout)
    assert detail in result.stdout
    assert f"in misbehave: {name}" in result.stderr


@pytest.mark.parametrize("how, cause", [("o", "stack overflowed at .* in recurse"),
                                        ("t", "in triple_fault: a triple fault"),
                                        ("n", "EIP=00000000: Invalid opcode")])
def test_worse_crashes_are_named_too(endings, how, cause):
    assert re.search(cause, pcsamp("run", endings, input=how + "\n", status=FAULT_STATUS).stderr)


@pytest.mark.parametrize("how, options, status", [
    ("r", [], 0),
    ("u", ["-device", "isa-debug-exit,iobase=0xf4"], 3),
    ("r", ["-M", "isapc", "-cpu", "486", "-device", "isa-debug-exit"], 1),
])
def test_a_bare_qemu_boots_the_image_and_is_switched_off(endings, how, options, status):
    result = run("qemu-system-i386", "-display", "none", "-nic", "none", "-serial", "stdio",
                 "-kernel", endings, *options, input=f"{how}\n", status=status)
    assert "ready" in result.stdout


@pytest.mark.parametrize("build, console", [("ours", 1), ("lab", 2)])
def test_the_machine_is_as_the_labs_was(tmp_path, build, console):
    program = SOURCES / "state.c" if build == "ours" else link_as_lab(tmp_path, "state")
    lines = pcsamp("run", program).stdout.splitlines()
    assert dict(line.split("=") for line in lines if not line.startswith("Exception")) == {
        "selectors": "10,18", "idt": "c005604c,7ff", "paging": "80050033,51000", "interrupts": "1",
        "masks": "fb,ff", "out2": "1", "stack": "3ff", "console": str(console), "alias": "77",
        "devices": "KBMON,COM1,COM2,", "baud": "9600,-1,19200", "installed": "aabb,-1",
        "screen": "cy", "keys": "Hi1A"}


def test_the_other_port_is_pointed_out_and_can_be_had(endings, tmp_path):
    assert "--console com2" in pcsamp("run", endings, input="2\n").stderr
    assert "second port" in pcsamp("run", "--console", "com2", endings, input="2\n").stdout
    pcsamp("run", endings, "--", "-serial", "file:other", input="2\n", cwd=tmp_path)
    assert "second port" in (tmp_path / "other").read_text()


def test_piped_keys_reach_a_slow_interrupt_handler(tmp_path):
    text = "the quick brown fox " + "0123456789" * 5 + "."
    assert pcsamp("run", link_as_lab(tmp_path, "mailbox"), input=text).stdout.startswith(text)


@pytest.mark.parametrize("wait", ["getc(COM2)", "outpt(0x2f9, 1)"])
def test_waiting_on_the_other_port_is_pointed_out(tmp_path, wait):
    source = tmp_path / "deaf.c"
    source.write_text("#include <cpu.h>\n#include <stdio.h>\n"
                      f'int main() {{ puts("ready"); {wait}; for (;;); }}')
    with started("run", source) as process:
        read_until(process.stdout.fileno(), b"ready")
        spent = cpu_seconds(qemu_of(process))
        wait_until(lambda: cpu_seconds(qemu_of(process)) > spent + 0.05)
        process.send_signal(signal.SIGINT)
        assert b"--console com2 types there" in process.stderr.read()


def test_a_timeout_ends_a_program_that_waits(endings):
    assert "timeout" in pcsamp("run", "--timeout", "0.5", endings, status=124).stderr


def test_the_end_of_input_is_pointed_out(endings):
    with started("run", endings) as process:
        process.stdin.close()
        read_until(process.stderr.fileno(), b"standard input has ended")


def test_a_terminal_is_raw_until_ctrl_c_ends_everything(endings, tmp_path):
    keyboard, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)
    with started("run", endings, stdin=terminal, stdout=terminal, start_new_session=True,
                 preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
                 env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        wait_until(lambda: termios.tcgetattr(terminal) != before)
        os.write(keyboard, b"h\r")
        assert read_until(keyboard, b"ready").count(b"h") == 1
        qemu = qemu_of(process)
        os.write(keyboard, b"\3")
        assert process.wait(WAIT_SECONDS) == 130
    assert termios.tcgetattr(terminal) == before
    assert is_gone(qemu) and not list(tmp_path.iterdir())


def test_qemu_does_not_outlive_a_killed_pcsamp(endings, tmp_path):
    with started("run", endings, env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        type_and_await(process, b"h")
        qemu = qemu_of(process)
    wait_until(lambda: is_gone(qemu))


@pytest.mark.parametrize("how, cause", [(signal.SIGKILL, b"QEMU died"),
                                        (signal.SIGTERM, b"QEMU was told to quit")])
def test_a_qemu_that_dies_is_a_failure(endings, how, cause):
    with started("run", endings) as process:
        type_and_await(process, b"h")
        os.kill(qemu_of(process), how)
        assert process.wait(WAIT_SECONDS) == 1
        assert cause in process.stderr.read()


def test_a_closed_pipe_ends_the_run(endings):
    with started("run", endings) as process:
        type_and_await(process, b"w")
        process.stdout.close()
        assert process.wait(WAIT_SECONDS) == 1
        assert b"Broken pipe" in process.stderr.read()


def test_qemus_refusal_is_not_taken_for_an_exit(endings):
    said = pcsamp("run", endings, "--", "-device", "nonesuch", status=1).stderr
    assert "nonesuch" in said and "before it started the machine" in said


def test_a_missing_qemu_is_named_with_its_package(endings):
    said = pcsamp("run", endings, env={**os.environ, "PATH": "/none"}, status=1).stderr
    assert "qemu-system-x86" in said


def test_realtime_says_what_it_does_to_a_profile(endings):
    assert "profile is skewed" in pcsamp("run", "--realtime", endings, input="r\n").stderr


@pytest.mark.parametrize("arguments", [[], ["--timeout", "0"], ["--timeout", "1s"], ["-O2"],
                                       ["--console", "com3"], ["--nonesuch"], ["second.lnx"]])
def test_usage_errors_exit_2(endings, arguments):
    pcsamp("run", *([endings, *arguments] if arguments else []), status=2)
