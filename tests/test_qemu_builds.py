"""QEMUs other than the one at hand: a build without modules, and a later version."""
import re
import subprocess

import pytest

from harness import RUNTIME, pcsamp, report
from kernels import build_kernel

PLUGIN = RUNTIME / "recorder.so"


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return build_kernel(tmp_path_factory.mktemp("unaware"), "unaware.c")


def use_as_qemu(script, folder, monkeypatch):
    (qemu := folder / "qemu").write_text("#!/bin/bash\n" + script)
    qemu.chmod(0o755)
    monkeypatch.setenv("PCSAMP_QEMU", str(qemu))


@pytest.fixture
def without_modules(tmp_path, monkeypatch):
    """Such a build exports only the plugin interface. So this plugin asks for other names."""
    plugin = PLUGIN.read_bytes()
    listing = subprocess.check_output(["nm", "-D", "--undefined-only", PLUGIN], text=True)
    for name in re.findall(r"^ +w (?!_|qemu_plugin_)(\w+)$", listing, re.M):
        plugin = plugin.replace(b"\0%s\0" % name.encode(), b"\0%s\0" % name.capitalize().encode())
    (tmp_path / "hidden.so").write_bytes(plugin)
    use_as_qemu(f'exec qemu-system-i386 "${{@/#file=*recorder.so/file={tmp_path}/hidden.so}}"',
                tmp_path, monkeypatch)


def record(kernel, capture, *qemu, status=0):
    return pcsamp("record", "--timeout", 60, "--exact", "-o", capture, kernel, "--", "-append",
                  "mixture", *qemu, status=status)


def stacks_of_tiny(capture):
    folded = pcsamp("export", "--format", "folded", capture).stdout
    return sorted(line for line in folded.splitlines() if re.search(r";tiny \d", line))


def test_a_build_without_modules_gives_the_same_stacks(kernel, tmp_path, request):
    record(kernel, tmp_path / "usual.pcs")
    request.getfixturevalue("without_modules")
    record(kernel, tmp_path / "p.pcs")
    assert "hidden-clock" in report(kernel, tmp_path / "p.pcs")["warning_ids"]
    assert stacks_of_tiny(tmp_path / "p.pcs") == stacks_of_tiny(tmp_path / "usual.pcs") != []


def test_there_cycles_are_estimated_too(kernel, tmp_path, without_modules):
    pcsamp("record", "--timeout", 60, "--cycles", "-o", tmp_path / "p.pcs", kernel, "--", "-append",
           "mixture")
    rows = report(kernel, tmp_path / "p.pcs")["rows"]
    assert rows[0]["self"] > rows[0]["instructions"] / 8 > 0
    assert sum(row["llc_misses"] for row in rows) > 10


def test_there_several_cpus_run_on_the_wall_clock_and_are_not_judged(kernel, tmp_path,
                                                                     without_modules):
    capture = tmp_path / "p.pcs"
    assert "wall clock" in record(kernel, capture, "-smp", 2).stderr
    assert "wall clock" in pcsamp("diff", "--fail-above", 1, capture, capture, status=1).stderr


def test_there_a_disk_takes_the_time_of_the_host(kernel, tmp_path, without_modules):
    record(kernel, tmp_path / "old.pcs")
    record(kernel, tmp_path / "new.pcs", "-drive", "driver=null-co,read-zeroes=on", "-append",
           "none")
    shown = pcsamp("diff", tmp_path / "old.pcs", tmp_path / "new.pcs")
    assert "wait for a disk" in shown.stdout + shown.stderr


def test_there_turns_that_the_user_asks_for_work_or_are_refused(kernel, tmp_path, without_modules):
    shown = record(kernel, tmp_path / "p.pcs", "-smp", 2, "-icount", 3, status=None)
    assert shown.returncode == 0 or "leave out -icount" in shown.stderr


def test_a_later_qemu_is_refused(kernel, tmp_path, monkeypatch):
    use_as_qemu('[ "$1" = -version ] && echo "QEMU emulator version 11.2.0"', tmp_path, monkeypatch)
    assert "newer than 11.1" in record(kernel, tmp_path / "p.pcs", status=1).stderr
