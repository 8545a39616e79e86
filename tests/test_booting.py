"""Kernels for x86-64 and in Linux's format, and machines that end in `cli; hlt`."""
import shutil

import pytest

from harness import CROSS, compile_program, pcsamp, report, run, shares
from kernels import make_iso
from long_mode import build_long_mode
from machines import SOURCES, link_bare


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return build_long_mode(tmp_path_factory.mktemp("long"), "-DROUNDS=3")


@pytest.mark.parametrize("name", ["kernel.elf", "kernel32.elf"])
def test_a_multiboot_kernel_enters_long_mode(name, kernel):
    assert pcsamp("run", kernel.with_name(name)).stdout == "long mode\n"


def test_a_cd_is_booted_as_the_elf_file_beside_it_needs(kernel, tmp_path):
    shutil.copy(kernel, tmp_path / "system.elf")
    shutil.copy("/bin/true", tmp_path / "system")
    assert "long mode\n" in pcsamp("run", make_iso(kernel, tmp_path / "os.iso")).stdout


@pytest.mark.parametrize("name", ["kernel.elf", "kernel32.elf"])
def test_gdb_stops_in_a_long_mode_kernel(name, kernel):
    shown = pcsamp("debug", "--batch", "--ex", "break hot", "--ex", "continue", "--ex", "bt 2",
                   "--ex", "print/x (long)$rip >> 32 & 0xffffffff", kernel.with_name(name)).stdout
    assert "in system_call" in shown and "= 0xffffffff" in shown


@pytest.mark.parametrize("flags", ["ax", "a"])
def test_gdb_stops_at_the_start_of_a_kernel_with_no_main(flags, tmp_path):
    (tmp_path / "k.S").write_text(f'.section .setup, "{flags}"; .long 0x1badb002, 0, -0x1badb002\n'
                                  ".globl _start; _start: xor %al, %al; out %al, $0xf4")
    run(CROSS + "gcc", "-m32", "-c", "k.S", cwd=tmp_path)
    run(CROSS + "ld", "-m", "elf_i386", "-n", "--section-start=.setup=0x100000", "k.o",
        cwd=tmp_path)
    assert "= 0x10000c" in pcsamp("debug", "--batch", "--ex", "print/x $eip", "a.out",
                                  cwd=tmp_path).stdout


@pytest.mark.parametrize("way, bits, address, height", [
    ("PVH", 32, 0x200000, 0), ("PVH", 64, 0x200000, 0), ("ADDRESSES", 32, 0x100000, 0xc0000000),
    ("ADDRESSES", 64, 0x100000, 0xffffffff80000000), ("NO_HEADER", 32, 0x100000, 0)])
def test_a_kernel_is_entered_as_its_file_asks(way, bits, address, height, tmp_path):
    run(CROSS + "gcc", f"-m{bits}", "-c", f"-D{way}", f"-DHEIGHT={height:#x}",
        SOURCES / "ways_in.S", cwd=tmp_path)
    run(CROSS + "ld", "-m", "elf_i386" if bits == 32 else "elf_x86_64", "-n", "ways_in.o",
        f"-Ttext{'-segment' * (way == 'PVH')}={address + height:#x}", "-o", "k.elf", cwd=tmp_path)
    result = pcsamp("record", "--exact", "k.elf", cwd=tmp_path, status=7)
    assert result.stdout.startswith("K\n")
    assert ("no Multiboot header" in result.stderr) == (way == "NO_HEADER")
    rows = report(tmp_path / "k.elf", tmp_path / "k.pcs")["rows"]
    assert {row["name"]: row["self"] for row in rows} == {"busy": 100002, "begin": 7}


@pytest.mark.parametrize("cpus", [1, 2])
@pytest.mark.parametrize("port, value", [(0x604, 0x2000), (0xf4, 0), (0x501, 0)])
def test_a_recording_ends_at_the_write_that_switches_off(port, value, cpus, tmp_path):
    kernel = link_bare(tmp_path / "k.elf", SOURCES / "switch_off.S", f"-DPORT={port}",
                       f"-DVALUE={value}", address="100000")
    pcsamp("record", "--timeout", 60, "--exact", "-o", tmp_path / "k.pcs", kernel, "--", "-smp",
           cpus, "-device", "isa-debug-exit")
    assert shares(report(kernel, tmp_path / "k.pcs"), "self") == {"_start": 6}


@pytest.mark.parametrize("address", ["7c00", "c0100000"])
def test_a_kernel_that_needs_a_loader_of_its_own_is_no_lab_program(address, tmp_path):
    kernel = link_bare(tmp_path / "k.elf", SOURCES / "ways_in.S", "-DHEIGHT=0", address=address)
    said = pcsamp("run", kernel, status=1).stderr
    assert "give the disk" in said and "SAPC" not in said


@pytest.mark.parametrize("is_64_bit", [0, 1])
def test_a_bzimage_is_booted_as_a_kernel(is_64_bit, tmp_path):
    elf = link_bare(tmp_path / "setup.o1", SOURCES / "bzimage.S", f"-DFLAGS={is_64_bit}",
                    address="0")
    run(CROSS + "objcopy", "-O", "binary", "-j", ".text", elf, tmp_path / "bzImage")
    assert "console=ttyS0" in pcsamp("run", tmp_path / "bzImage", status=is_64_bit).stdout
    assert pcsamp("run", tmp_path / "bzImage", "--", "-append", "own",
                  status=is_64_bit).stdout == "own\0"
    unsigned = (tmp_path / "bzImage").read_bytes().replace(b"HdrS", bytes(4))
    (tmp_path / "zImage").write_bytes(unsigned)
    pcsamp("run", tmp_path / "zImage", status=is_64_bit)


def test_a_machine_has_ended_when_all_its_cpus_have_halted(tmp_path):
    kernel = build_long_mode(tmp_path, "-DROUNDS=300", "-DSECOND_CPU", "-DHALT")
    shown = pcsamp("run", "--timeout", 60, kernel, "--", "-smp", 2)
    assert shown.stdout == "long mode\n"
    assert "halted with interrupts off at RIP=ffffffff80" in shown.stderr


def test_the_samplers_nmis_do_not_keep_a_halted_machine_alive(tmp_path):
    program = compile_program(tmp_path, SOURCES / "endings.c")
    shown = pcsamp("record", "--clock", "nmi", "--rate", 100, "--timeout", 60, program, input="H\n",
                   cwd=tmp_path)
    assert "halted with interrupts off" in shown.stderr


@pytest.mark.parametrize("accelerator", [["-enable-kvm"], ["-accel", "kvm"], ["-M", "accel=kvm"]])
def test_kvm_gets_no_instruction_clock(accelerator, kernel, tmp_path, monkeypatch):
    (qemu := tmp_path / "qemu").write_text('#!/bin/sh\necho "$@" >&2\n')
    qemu.chmod(0o755)
    monkeypatch.setenv("PCSAMP_QEMU", str(qemu))
    assert "-icount" in pcsamp("run", kernel, "--", "-accel", "tcg", status=1).stderr
    assert "-icount" not in pcsamp("run", kernel, "--", *accelerator, status=1).stderr
