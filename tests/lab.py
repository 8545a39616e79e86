"""A student's shell, and course makefiles of both generations."""
import os

import pytest

from harness import CROSS, PCSAMP, pcsamp, run

AOUT_TOOLS = """
PC_LIB = $(SAPC_TOOLS)/lib
PC_CC = $(SAPC_GNUBIN)/i386-gcc
PC_CFLAGS = -g -Wall -Wno-implicit -Wshadow -I$(SAPC_TOOLS)/include
PC_AS = $(SAPC_GNUBIN)/i386-as
PC_LD = $(SAPC_GNUBIN)/i386-ld -N -Ttext 1000e0
PC_NM = $(SAPC_GNUBIN)/i386-nm
X = opc
"""
# The compiler makes position-independent code unless told otherwise, and it is not told.
ELF_TOOLS = f"""
SAPC_TOOLS = /home/course/on/the/server
PC_LIB = $(SAPC_TOOLS)/libc
PC_CC = {CROSS}gcc
PC_CFLAGS = -gdwarf-2 -gstrict-dwarf -march=i586 -m32 -fno-builtin -fno-stack-protector -nostdlib \\
    -Wall -I$(SAPC_TOOLS)/include
PC_AS = {CROSS}as --32
PC_LD = {CROSS}ld -m elf_i386 -N -Ttext 100100
PC_NM = {CROSS}nm
X = o
"""
RULES = """
START = startup0 startup
prog.lnx: $(OBJECTS:%=%.$(X))
\t$(PC_LD) -o $@ $(START:%=$(PC_LIB)/%.$(X)) $^ $(PC_LIB)/libc.a
\t$(PC_NM) -n $@ > prog.syms
%.$(X): %.c
\t$(PC_CC) $(PC_CFLAGS) $(MORE) -c -o $@ $<
%.$(X): %.cc
\t$(PC_CC) $(PC_CFLAGS) $(MORE) -c -o $@ $<
%.$(X): %.s
\t$(PC_AS) -o $@ $<
"""
both_generations = pytest.mark.parametrize("tools", [AOUT_TOOLS, ELF_TOOLS], ids=["aout", "elf"])


def shell(folder, script, command=PCSAMP, **options):
    """Runs a script in a student's shell, which knows nothing of a make that runs the tests."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    environment.update(CROSS=CROSS, XDG_CACHE_HOME=str(folder / "cache"))
    return run("sh", "-ec", f'pcsamp() {{ "$0" "$@"; }}; eval "$(pcsamp env)"\n{script}', command,
               cwd=folder, env=environment, **options)


def boot(program, **options):
    return pcsamp("run", "--timeout", "60", program, **options).stdout


def build(folder, tools, files, *variables):
    """Builds prog.lnx with a course makefile, from the sources in the order given."""
    for name, text in files.items():
        (folder / name).write_text(text + "\n")
    (folder / "makefile").write_text(tools + RULES)
    objects = " ".join(name.split(".")[0] for name in files if not name.endswith(".h"))
    shell(folder, f"make OBJECTS='{objects}' {' '.join(variables)}")
    return folder / "prog.lnx"
