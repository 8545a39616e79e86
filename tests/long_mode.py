"""Builds the x86-64 kernel of programs/long_mode, and its two user programs."""
from harness import PROGRAMS, run

SOURCES = PROGRAMS / "long_mode"
TOOLS = "x86_64-linux-gnu-"
GCC = [TOOLS + "gcc", "-O1", "-g", "-ffreestanding", "-fno-pie", "-fno-stack-protector",
       "-fcf-protection=none", "-fno-asynchronous-unwind-tables", "-mgeneral-regs-only",
       "-mno-red-zone", "-nostdlib", "-static", "-Wl,-n,--build-id=none,--no-warn-rwx-segments"]


def build_long_mode(folder, *flags):
    """Returns kernel.elf. Beside it are kernel32.elf, the same as ELF32, and user/*.elf."""
    (folder / "user").mkdir()
    for name in ("primes", "sort"):
        program = folder / f"user/{name}.elf"
        run(*GCC, *flags, "-T", SOURCES / "user.ld", "-e", f"{name}_main", SOURCES / f"{name}.c",
            "-o", program)
        run(TOOLS + "objcopy", "-O", "binary", program, folder / f"{name}.bin")
    return link_long_mode(folder, *flags)


def link_long_mode(folder, *flags):
    """The kernel alone, around the folder's primes.bin and sort.bin."""
    run(*GCC, *flags, "-mcmodel=kernel", "-T", SOURCES / "kernel.ld",
        *(SOURCES / name for name in ("boot.S", "entry.S", "kernel.c")), "-o", "kernel.elf",
        cwd=folder)
    run(TOOLS + "objcopy", "-O", "elf32-i386", "kernel.elf", "kernel32.elf", cwd=folder)
    return folder / "kernel.elf"
