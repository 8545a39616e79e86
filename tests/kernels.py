"""Builds the kernels of programs/kernel as their own authors would, and boots them in QEMU."""
import contextlib
import os
import re
import subprocess
import time

from harness import BUILD, CROSS, PROGRAMS, ROOT, run

SOURCES = PROGRAMS / "kernel"
ARCHIVE = BUILD / "lib/pcsampler/libpcsampler.a"
GCC = [f"{CROSS}gcc", "-m32"]
FLAGS = ["-O1", "-g", "-ffreestanding", "-fno-pie", "-fno-stack-protector",
         "-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables", f"-I{ROOT}"]
INSTRUCTION_CLOCK = ["-icount", "shift=3,sleep=off", "-rtc", "clock=vm"]
QEMU = ["qemu-system-i386", "-nodefaults", "-display", "none", "-no-reboot"]
EXIT_DEVICE = ["-device", "isa-debug-exit,iobase=0xf4"]
HPET_MESSAGES = ["-global", "hpet.msi=on"]


def compile_kernel(folder, *sources, compiler=GCC, flags=()):
    """Returns the objects. A source is a name in programs/kernel, or a path."""
    run(*GCC, *FLAGS, "-c", SOURCES / "boot.S", cwd=folder)
    run(*compiler, *FLAGS, *flags, "-c", *(SOURCES / name for name in sources), cwd=folder)
    return sorted(folder.glob("*.o"))


def link_kernel(path, *inputs, load=0x100000, height=0):
    run(f"{CROSS}ld", "-m", "elf_i386", f"--defsym=LOAD={load}", f"--defsym=HEIGHT={height}",
        "-T", SOURCES / "kernel.ld", *inputs, "-o", path)
    return path


def build_kernel(folder, source, height=0, **options):
    objects = compile_kernel(folder, "base.c", source, **options)
    return link_kernel(folder / "kernel.elf", *objects, ARCHIVE, height=height)


def build_example(folder, *settings):
    run("make", "-f", ROOT / "examples/kernel/makefile", f"CROSS={CROSS}", *settings, cwd=folder,
        env={**os.environ, "PKG_CONFIG_PATH": str(BUILD / "lib/pkgconfig"), "MAKEFLAGS": ""})
    return folder / "kernel.elf"


def boot(kernel, log, scenario="none", *options, clock=INSTRUCTION_CLOCK, status=0, timeout=120):
    """Runs a kernel to its end, with COM1 in the log. Returns the numbers that it showed."""
    result = run(*QEMU, *EXIT_DEVICE, *clock, "-serial", f"file:{log}", "-kernel", kernel,
                 "-append", scenario, *options, status=None, timeout=timeout)
    text = log.read_text(errors="replace")
    assert result.returncode == 2 * status + 1, result.stderr + text[-500:]
    return {name: int(number) for name, number in re.findall(r"^(\w+)=(\d+)$", text, re.M)}


@contextlib.contextmanager
def background(*command, **options):
    options.setdefault("stdin", subprocess.DEVNULL)
    process = subprocess.Popen([str(word) for word in command], **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_until(condition, seconds=100):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def wait_for_text(log, text):
    wait_until(lambda: log.exists() and text in log.read_text(errors="replace"))


def shares(profile, column="self_percent"):
    return {row["name"]: row[column] for row in profile["rows"]}


def assert_known_split(profile, within=3):
    """That of work() in base.c."""
    found = shares(profile)
    assert abs(found["hot"] - 75) < within and abs(found["cool"] - 25) < within, found
