"""Builds small programs, and asks for the name of every instruction in them."""
import re

from harness import CROSS, PROGRAMS, report, run

SOURCES = PROGRAMS / "names"
GCC = (CROSS + "gcc", "-m32")
CLANG = ("clang", "--target=i686-linux-gnu", "-Wno-unused-command-line-argument")


def build(folder, *arguments, compiler=GCC, name="program"):
    run(*compiler, "-O2", "-g", "-fno-pie", "-no-pie", "-fno-exceptions", "-nostdlib", "-static",
        "-Wl,-e,main", "-I", SOURCES, *arguments, "-o", name, cwd=folder)
    return folder / name


def instructions(program):
    """An address to the symbol that objdump puts it under."""
    found, symbol = {}, None
    for line in run("objdump", "-d", "--no-show-raw-insn", program).stdout.splitlines():
        if match := re.fullmatch(r"[0-9a-f]+ <(.*)>:", line):
            symbol = match[1]
        elif match := re.match(r" *([0-9a-f]+):\t", line):
            found[int(match[1], 16)] = symbol
    return found


def histogram(program, addresses=None):
    """A log with one sample at each of these addresses, or else at each instruction."""
    log = program.with_name(program.name + ".log")
    addresses = addresses or instructions(program)
    log.write_text("".join(f"{address:#010x} 1\n" for address in addresses))
    return log


def rows(program, *options, log=None):
    return report(program, log or histogram(program), *options)["rows"]


def names(program, *options, log=None):
    return {row["name"] for row in rows(program, *options, log=log) if row["name"][0] != "["}


def functions_by_symbol(program, subject=None):
    """For each symbol of objdump's, the function of its first instruction."""
    starts = {symbol: address for address, symbol in reversed(instructions(program).items())}
    found = rows(subject or program, "--by", "address", log=histogram(program, starts.values()))
    functions = {int(row["name"], 16): row["function"] for row in found}
    return {symbol: functions[address] for symbol, address in starts.items()}
