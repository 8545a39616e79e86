"""`record` with a QEMU that has no plugins, where it stops the machine by the host's clock."""
import os
import sys
import time

import pytest

from harness import PCSAMP, ROOT, compile_program, pcsamp, report, shares, wait_until
from kernels import background, build_kernel
from long_mode import build_long_mode

# It needs the host's time, so a program runs until it is stopped.
CALLS = """
volatile unsigned sink;
void leaf(void) { for (;;) sink++; }
void middle(void) { leaf(); }
int main(void) { middle(); return 0; }
"""
LOST = """
int main(void) { __asm__ volatile("jmp astray"); return 0; }
__asm__(".globl astray; astray: movl $3, %ebp; 1: jmp 1b");
"""


@pytest.fixture(autouse=True)
def without_plugins(monkeypatch):
    monkeypatch.setenv("PCSAMP_QEMU", str(ROOT / "tests/qemu-without-plugins"))


def poll(capture, *operands):
    """Records until samples are in the file, and is then killed."""
    def has_samples():
        shown = pcsamp("report", "--top", 1, operands[0], capture, status=None)
        return shown.returncode == 0 and report(operands[0], capture)["samples"] > 100

    with background(PCSAMP, "record", "--clock", "gdb-stub", "-o", capture, *operands,
                    env={**os.environ, "TMPDIR": str(capture.parent)}):
        wait_until(lambda: time.sleep(0.3) or has_samples())
    return report(operands[0], capture)


def program_of(folder, source):
    (folder / "p.c").write_text(source)
    return compile_program(folder, folder / "p.c")


def test_a_killed_run_keeps_its_samples_and_their_callers(tmp_path):
    profile = poll(tmp_path / "p.pcs", program_of(tmp_path, CALLS))
    totals = shares(profile, "total_percent")
    assert totals["main"] >= totals["middle"] >= totals["leaf"] > 70
    assert profile["account"]["clock"] == "gdb-stub" and not profile["account"]["complete"]
    assert profile["account"]["corrupt"] < 0.2 * profile["samples"]


def test_a_failed_walk_is_not_called_whole(tmp_path):
    profile = poll(tmp_path / "p.pcs", program_of(tmp_path, LOST))
    astray = next(row["self"] for row in profile["rows"] if row["name"] == "astray")
    assert profile["account"]["corrupt"] >= astray > 0


@pytest.mark.parametrize("qemu", ["qemu-system-i386", "qemu-system-x86_64"])
def test_a_higher_half_kernel_has_stacks_from_its_cfi(qemu, tmp_path, monkeypatch):
    kernel = build_kernel(tmp_path, "unaware.c", height=0xc0000000,
                          flags=["-O2", "-fomit-frame-pointer"])
    monkeypatch.setenv("REAL_QEMU", qemu)
    totals = shares(poll(tmp_path / "p.pcs", kernel, "--", "-append", "endless"), "total_percent")
    said = pcsamp("report", kernel, tmp_path / "p.pcs").stderr
    assert "wall clock" in said and "bias" in said
    assert totals["kernel_main"] >= totals["work"] >= totals["hot"] > 0


def test_a_long_mode_kernel_has_them_too(tmp_path, monkeypatch):
    monkeypatch.setenv("REAL_QEMU", "qemu-system-x86_64")
    kernel = build_long_mode(tmp_path, "-DROUNDS=100000000")
    totals = shares(poll(tmp_path / "p.pcs", kernel), "total_percent")
    assert totals["system_call"] >= totals["hot"] > 0


# Stands in for QEMU: passes the stub's bytes on, and notes how long each "continue" lasted.
SPY = """#!{python}
import os, re, select, socket, subprocess, sys, time
at = sys.argv.index("-gdb") + 1
ours, theirs = socket.socketpair()
listener = socket.socket(socket.AF_UNIX)
listener.bind(re.match("unix:([^,]*)", sys.argv[at])[1])
listener.listen()
theirs.set_inheritable(True)
sys.argv[at:at + 1] = ["chardev:spy", "-chardev", f"socket,id=spy,fd={{theirs.fileno()}}"]
if os.fork():
    os.execvp("qemu-system-i386", sys.argv)
keep = {{ours.fileno(), listener.fileno()}}
for descriptor in set(range(64)) - keep:
    os.closerange(descriptor, descriptor + 1)
poller, log, began = listener.accept()[0], open("{log}", "w", buffering=1), 0
while True:
    for source in select.select([poller, ours], [], [])[0]:
        if not (data := source.recv(65536)):
            os._exit(0)
        if source is poller and b"$c#" in data:
            began = time.monotonic()
        elif source is poller and b"$z1" in data:
            print("started", file=log)
        elif source is poller and b"\\3" in data:
            print(time.monotonic() - began, file=log)
        (ours if source is poller else poller).sendall(data)
"""


def test_its_periods_are_random(tmp_path, monkeypatch):
    spy, log = tmp_path / "qemu", tmp_path / "periods"
    spy.write_text(SPY.format(python=sys.executable, log=log))
    spy.chmod(0o755)
    monkeypatch.setenv("REAL_QEMU", str(spy))

    def periods():
        return [float(word) for word in log.read_text().partition("started")[2].split()]

    with background(PCSAMP, "record", "--clock", "gdb-stub", "--rate", 25, "-o",
                    tmp_path / "p.pcs", program_of(tmp_path, CALLS)):
        wait_until(lambda: log.exists() and len(periods()) > 40)
    # A busy host makes a period longer, and seldom shorter. A third are drawn below this.
    assert sum(period < 0.84 / 25 for period in periods()) >= 6
