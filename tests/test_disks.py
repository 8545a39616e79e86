"""On the instruction clock, a disk takes a fixed time, however slow the host is."""
import os

import pytest

from harness import PROGRAMS, pcsamp, report, run
from long_mode import GCC
from test_16_bit_code import build_disk

REQUEST = 20_000  # nanoseconds
SLOW = "driver=null-co,read-zeroes=on,latency-ns="


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    kernel = tmp_path_factory.mktemp("disk") / "kernel.elf"
    run(*GCC, "-m32", "-Wl,-Ttext=0x100000", PROGRAMS / "waits/disk.c", "-o", kernel)
    return kernel


@pytest.mark.parametrize("command", ["run", "record"])
@pytest.mark.parametrize("latency", [0, 5_000_000])
def test_a_request_takes_as_long_in_a_halt_as_in_a_loop(command, latency, kernel, tmp_path):
    said = pcsamp(command, "--timeout", 60, kernel, "--", "-drive", f"{SLOW}{latency}",
                  cwd=tmp_path).stdout
    assert [int(time, 16) for time in said.split()[:4]] == pytest.approx([REQUEST] * 4, abs=200)


@pytest.mark.parametrize("cpus", [1, 2])
def test_a_slow_disk_and_a_quick_one_give_the_same_capture(cpus, kernel, tmp_path):
    (tmp_path / "disk").write_bytes(bytes(1 << 20))
    for name, drive in [("slow", SLOW + "2000000,size=1M"), ("quick", "format=raw,file=disk")]:
        pcsamp("record", "--timeout", 60, "--exact", "-o", name, kernel, "--", "-smp", cpus,
               "-drive", drive, cwd=tmp_path)
    assert (tmp_path / "slow").read_bytes() == (tmp_path / "quick").read_bytes()
    waiting = report(kernel, tmp_path / "slow", "--event", "waiting")
    assert "disk-waits" not in waiting["warning_ids"]


@pytest.mark.parametrize("device", ["ide-hd", "virtio-blk-pci",
                                    "ahci,id=sata -device ide-hd,bus=sata.0",
                                    "virtio-scsi-pci -device scsi-hd"])
def test_a_boot_from_any_kind_of_disk_repeats(device, tmp_path):
    elf = build_disk(tmp_path, "-DSEGMENT=0x7c0")
    os.truncate(tmp_path / "boot.img", 1 << 20)
    durations = set()
    for limit in (0, 20):
        pcsamp("record", "--timeout", 60, "--from-reset", "-o", "p.pcs", "--with",
               "qemu-system-i386 -display none -nic none -device isa-debug-exit,iobase=0xf4 -drive "
               f"if=none,id=d,format=raw,file=boot.img,throttling.iops-total={limit} "
               f"-device {device},drive=d; true", elf, cwd=tmp_path)
        durations.add(report(elf, tmp_path / "p.pcs")["account"]["duration"])
    assert len(durations) == 1


def test_on_the_wall_clock_waits_beside_a_disk_draw_a_warning(kernel, tmp_path):
    capture = tmp_path / "p.pcs"
    pcsamp("record", "--timeout", 60, "--realtime", "-o", capture, kernel, "--", "-drive",
           SLOW + "0")
    assert "disk-waits" in report(kernel, capture, "--event", "waiting")["warning_ids"]
    assert "disk-waits" not in report(kernel, capture)["warning_ids"]
