"""Builds programs as the lab did, and watches a pcsamp that is still running."""
import os
import select
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness import CROSS, PCSAMP, PROGRAMS, RUNTIME, WAIT_SECONDS, run

SOURCES = PROGRAMS / "machine"
SAPC = RUNTIME / "sapc"
LAB_END = "Exception 3 at EIP=00100110: Breakpoint"
FAULT_STATUS = 125


def link_bare(output, source, *flags, address="100100", before=(), after=()):
    """Compiles one file and links it with a bare `ld -N`."""
    unit = output.with_suffix(".o")
    run(CROSS + "gcc", "-m32", "-g", "-fno-pie", "-fno-builtin", "-fno-stack-protector", "-c",
        "-I", SAPC / "include", *flags, source, "-o", unit)
    run(CROSS + "ld", "-m", "elf_i386", "-N", "-Ttext", address, *before, unit, *after,
        "-o", output)
    return output


def link_as_lab(folder, name):
    library = SAPC / "libc"
    return link_bare(folder / f"{name}.lnx", SOURCES / f"{name}.c", after=[library / "libc.a"],
                     before=[library / "startup0.o", library / "startup.o"])


def as_aout(program):
    """The same program as a Linux a.out file, with its symbols underscored."""
    flat = program.with_suffix(".bin")
    run(CROSS + "objcopy", "-O", "binary", "-R", ".note*", program, flat)
    memory = flat.read_bytes()
    listing = [line.split() for line in run(CROSS + "nm", "-n", program).stdout.splitlines()]
    symbols = [(int(row[0], 16), row[1].upper(), row[2]) for row in listing if len(row) == 3]
    data_start = min(address for address, kind, _ in symbols if kind in "DB")
    text_size = data_start - 0x100100
    memory = memory.ljust(text_size, b"\0")
    table, strings = b"", b""
    for address, kind, name in symbols:
        kind = {"T": 5, "D": 7, "B": 9}.get(kind, 3)
        table += struct.pack("<IBBHI", 4 + len(strings), kind, 0, 0, address)
        strings += f"_{name}\0".encode()
    bss_size = max(0, symbols[-1][0] - 0x100100 - len(memory))
    header = struct.pack("<8I", 0x640107, text_size, len(memory) - text_size, bss_size, len(table),
                         0x100100, 0, 0)
    old = program.with_name("old-" + program.name)
    old.write_bytes(header + memory + table + struct.pack("<I", 4 + len(strings)) + strings)
    return old


@contextmanager
def started(*arguments, **options):
    for stream in ("stdin", "stdout", "stderr"):
        options.setdefault(stream, subprocess.PIPE)
    with subprocess.Popen([str(word) for word in (PCSAMP, *arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(descriptor, text):
    seen = b""
    while text not in seen:
        assert select.select([descriptor], [], [], WAIT_SECONDS)[0], seen
        more = os.read(descriptor, 4096)
        assert more, seen
        seen += more
    return seen


def type_and_await(process, line):
    process.stdin.write(line + b"\n")
    process.stdin.flush()
    read_until(process.stdout.fileno(), b"ready")


def qemu_of(process):
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = status.read_text()
        except OSError:
            continue
        if "(qemu-" in fields and int(fields.rsplit(")", 1)[1].split()[1]) == process.pid:
            return int(status.parent.name)
    raise AssertionError("pcsamp has no QEMU")


def cpu_seconds(process_id):
    fields = Path(f"/proc/{process_id}/stat").read_text().rsplit(")", 1)[1].split()
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


def is_gone(process_id):
    try:
        return ") Z " in Path(f"/proc/{process_id}/stat").read_text()
    except OSError:
        return True
