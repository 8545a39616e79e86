"""Streams, and the commands that read them as they come: `top` and `record --device`."""
import contextlib
import os
import pty
import select
import signal
import subprocess
import termios

import pytest

from harness import PCSAMP, ROOT, compile_program, pcsamp, report, wait_until
from kernels import SOURCES, assert_known_split, background, boot, build_kernel, wait_for_text


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return build_kernel(tmp_path_factory.mktemp("stream"), "scenarios.c")


@pytest.fixture(scope="module")
def stream(kernel):
    boot(kernel, kernel.with_suffix(".log"), "stream")
    return kernel.with_suffix(".log").read_bytes()


@pytest.fixture
def line():
    """Both ends of a serial line."""
    with contextlib.ExitStack() as ends:
        yield [ends.enter_context(open(end, "r+b", buffering=0)) for end in pty.openpty()]


def send(board, port, data, speed=termios.B115200):
    """Once pcsamp has set the port up."""
    wait_until(lambda: not termios.tcgetattr(port)[3] & termios.ICANON)
    assert termios.tcgetattr(port)[4] == speed
    while data:
        assert select.select([], [board], [], 60)[1]
        data = data[board.write(data[:1024]):]


def test_pctest_fits_a_line_of_115200_baud(tmp_path):
    program = compile_program(tmp_path, "-O2", "-Dmain=pctest_main", "-DMODEL_THE_LINE",
                              ROOT / "pctest.c", SOURCES / "slow_line.c")
    (tmp_path / "log").write_text(pcsamp("run", program).stdout)
    account = report(program, tmp_path / "log")["account"]
    assert account["kept"] == account["taken"] > 10000 and account["complete"]
    assert account["sending"] > 0


def test_a_line_that_is_too_slow_has_its_losses_counted(tmp_path):
    program = compile_program(tmp_path, "-O2", "-Dmain=pctest_main", "-DMODEL_THE_LINE",
                              "-DRATE=24000", ROOT / "pctest.c", SOURCES / "slow_line.c")
    (tmp_path / "log").write_text(pcsamp("run", program).stdout)
    account = report(program, tmp_path / "log")["account"]
    assert account["dropped"] > 0 and account["lost"] == 0
    assert account["kept"] + account["dropped"] == account["taken"]


def test_record_reads_a_serial_device_and_puts_it_back(kernel, stream, line, tmp_path):
    board, port = line
    found = termios.tcgetattr(port)
    with background(PCSAMP, "record", "--device", os.ttyname(port.fileno()), "--baud", 9600,
                    "-o", tmp_path / "capture", kernel, stdout=subprocess.PIPE) as process:
        send(board, port, stream, termios.B9600)
        assert b"hot" in process.communicate(timeout=60)[0] and process.returncode == 0
    assert termios.tcgetattr(port) == found
    profile = report(kernel, tmp_path / "capture")
    assert profile["account"]["kept"] == profile["account"]["taken"] > 8000
    assert_known_split(profile)


def test_record_reads_a_pipe_that_is_cut_off(kernel, stream, tmp_path):
    pcsamp("record", "--device", "-", "-o", tmp_path / "capture", kernel, status=None,
           input=stream[:len(stream) // 2].decode())
    profile = report(kernel, tmp_path / "capture")
    assert not profile["account"]["complete"]
    assert_known_split(profile)


def test_top_follows_a_growing_file(kernel, stream, tmp_path):
    log, shown = tmp_path / "log", tmp_path / "shown"
    log.write_bytes(stream[:len(stream) // 2])
    with shown.open("w") as output, background(PCSAMP, "top", "--interval", 0.1, kernel, log,
                                               stdout=output) as process:
        wait_for_text(shown, "cool")
        with log.open("ab") as more:
            more.write(stream[len(stream) // 2:])
        assert process.wait(60) == 0
    counts = [int(row.split()[1]) for row in shown.read_text().splitlines() if row.endswith("hot")]
    assert counts[0] < counts[-1] == report(kernel, log)["rows"][0]["self"]
    assert "\033" not in shown.read_text()


def test_top_joins_a_serial_line_in_the_middle(kernel, stream, line, tmp_path):
    board, port = line
    with (tmp_path / "shown").open("w") as output, background(
            PCSAMP, "top", kernel, os.ttyname(port.fileno()), stdout=output) as process:
        send(board, port, stream[3000:-3000])
        wait_for_text(tmp_path / "shown", "hot")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert termios.tcgetattr(port)[3] & termios.ICANON


def test_top_redraws_a_terminal_until_q(kernel, stream, line, tmp_path):
    (tmp_path / "log").write_bytes(stream)
    user, terminal = line
    with background("setsid", "--ctty", PCSAMP, "top", kernel, tmp_path / "log", stdin=terminal,
                    stdout=terminal, stderr=terminal) as process:
        screen = b""
        while b"cool" not in screen:
            assert select.select([user], [], [], 60)[0]
            screen += user.read(4096)
        user.write(b"q")
        assert process.wait(60) == 0
    assert b"\033[H" in screen


def test_top_reads_a_pipe_to_its_end(kernel, stream):
    assert "hot" in pcsamp("top", kernel, "-", input=stream.decode()).stdout
    assert "0x001" in pcsamp("top", "--by", "address", kernel, "-", input=stream.decode()).stdout


def test_top_names_what_is_wrong(kernel, tmp_path):
    assert "no capture came" in pcsamp("top", kernel, "-", input="hello\n", status=1).stderr
    assert "cannot open" in pcsamp("top", kernel, tmp_path / "none", status=1).stderr
    assert "is a directory" in pcsamp("top", kernel, tmp_path, status=1).stderr
    assert "standard speed" in pcsamp("top", "--baud", 12345, kernel, "-", status=2).stderr
