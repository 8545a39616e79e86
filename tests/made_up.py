"""Makes up recordings from outside, from format/outside.h and with none of pcsamp's code."""
import functools
import re
import tempfile
from itertools import zip_longest
from pathlib import Path

from captures import END, RUN, encode, lines_of
from harness import PROGRAMS, run

OUTSIDE_RUN, OUTSIDE_CPU = 32, 33
EVENTS, CODE, BLOCKS, CONTEXTS, LABELS, COUNTS, INTERVALS = range(40, 47)
SAMPLED, ESTIMATED, IDLE = 1, 2, 1
TRAP, CUT, UNKNOWN_CALLERS, FOLDED = 1, 2, 4, 8
EXACT, NO_CLOCK, NO_RINGS, WALL_CLOCK, DISK = 1, 2, 4, 8, 16
CLOCK_OUTSIDE = 9
PAGE_SIZE = 4096
MILLISECOND = 10 ** 6
TOOLS = "x86_64-linux-gnu-"
FOLDER = tempfile.TemporaryDirectory()


class Linked:
    def __init__(self, path, bits, address):
        self.path, self.bits, self.address = path, bits, address
        run(TOOLS + "objcopy", "-O", "binary", "-j", ".text", path, path.with_suffix(".text"))
        self.text = path.with_suffix(".text").read_bytes()
        self.functions = {}
        listing = run(TOOLS + "objdump", "-d", "--insn-width=16", path).stdout
        for name, body in re.findall(r"<(\w+)>:\n((?:.+\n)+)", listing):
            self.functions[name] = [(int(at, 16), len(code.split()), text) for at, code, text in
                                    (line.replace(":\t", "\t").split("\t")
                                     for line in body.splitlines())]

    def first_block(self, name):
        """The function's instructions up to its first call, jump, return or halt."""
        instructions = self.functions[name]
        end = next(i for i, row in enumerate(instructions) if re.match("call|j|ret|hlt", row[2]))
        return instructions[:end + 1]


@functools.cache
def link(name, source, address, bits, *flags):
    path = Path(tempfile.mkdtemp(dir=FOLDER.name), name)
    run(TOOLS + "gcc", f"-m{bits}", "-O2", "-g", "-fno-pie", "-fno-toplevel-reorder",
        "-fcf-protection=none", "-fno-asynchronous-unwind-tables", "-nostdlib", "-static", *flags,
        *(["-mcmodel=kernel"] if address >> 32 else []), "-e", "start",
        f"-Wl,-N,--build-id=none,-Ttext={address:#x}", PROGRAMS / "made_up" / source, "-o", path)
    return Linked(path, bits, address)


def kernel(*flags, bits=32):
    address = 0x100000 if bits == 32 else 0xffffffff81000000
    return link("kernel.elf", "kernel.c", address, bits, *flags)


def user(name, number):
    return link(name, "user.c", 0x1000, 32, f"-DNAME={name}_work", f"-DNUMBER={number}")


def rows(kind, *all_rows):
    """A packet. Each row is its columns, and may end in a text."""
    packet, before = encode(kind), ()
    for row in all_rows:
        *columns, text = row if isinstance(row[-1], bytes) else (*row, b"")
        steps = [(new - old + 2 ** 63) % 2 ** 64 - 2 ** 63
                 for old, new in zip_longest(before, columns, fillvalue=0)]
        packet += encode(bool(text) + sum(2 << i for i, step in enumerate(steps) if step),
                         *(2 * abs(step) - (step < 0) for step in steps if step))
        packet += encode(len(text), *text) if text else ""
        before = columns
    return packet


def count_row(block, context, value, *, first=0, length=1, event=0, at=0, span=0, cpu=0, task=0,
              mark=0, flags=0):
    return (block, context, value, first, length, event, at * MILLISECOND, span * MILLISECOND, cpu,
            task, mark, flags)


class Recording:
    """1000 samples a second. Times are in milliseconds."""

    def __init__(self, flags=0):
        self.flags, self.packets, self.pages, self.numbered = flags, [], {}, 0
        self.lengths, self.cpus, self.end = {}, {}, 0
        self.events = [(0, 0, b"instructions"), (1, 0, b"calls")] if flags & EXACT else [
            (0, SAMPLED, b"samples")]

    def add(self, kind, *columns):
        self.numbered += 1
        self.packets.append(rows(kind, (self.numbered, *columns)))
        return self.numbered

    def page(self, address, data):
        if (address, data) not in self.pages:
            number = self.pages[address, data] = len(self.pages) + 1
            self.packets += [rows(CODE, (number, address + start, data[start:][:1024]))
                             for start in range(0, PAGE_SIZE, 1024)]
        return self.pages[address, data]

    def block(self, program, name, *, moved=0, is_user=False, text=None, bits=None, sizes=None):
        """`text` is what memory held in place of the program's own."""
        instructions = program.first_block(name)
        address = (instructions[0][0] + moved) % 2 ** 64
        start = instructions[0][0] - program.address - address % PAGE_SIZE
        memory = bytes(PAGE_SIZE) + (text or program.text) + bytes(PAGE_SIZE)
        page = self.page(address - address % PAGE_SIZE, memory[PAGE_SIZE + start:][:PAGE_SIZE])
        sizes = sizes or [size for _, size, _ in instructions]
        number = self.add(BLOCKS, page, address, len(sizes), is_user, bits or program.bits,
                          bytes(sizes))
        self.lengths[number] = len(sizes)
        return number

    def called_by(self, block, outer=0, flags=0):
        return self.add(CONTEXTS, outer, block, self.lengths.get(block, 1) - 1, flags)

    def account(self, cpu, weight, instructions, idle, end):
        before = self.cpus.get(cpu, (0, 0, 0))
        self.cpus[cpu] = [sum(pair) for pair in zip(before, (weight, instructions, idle))]
        self.end = max(self.end, end)

    def samples(self, block, count=1, *, under=0, cpu=0, at=None):
        at = self.end if at is None else at
        self.packets += [rows(COUNTS, count_row(block, under, 1, at=time, cpu=cpu))
                         for time in range(at, at + count)]
        self.account(cpu, count, 1000 * count, 0, at + count)

    def idle(self, block, periods, *, under=0, cpu=0, at=None):
        at = self.end if at is None else at
        self.packets.append(rows(COUNTS, count_row(
            block, under, periods, first=self.lengths[block] - 1, at=at, cpu=cpu, flags=IDLE)))
        self.account(cpu, periods, 0, periods * MILLISECOND, at + periods)

    def runs(self, block, count, *, calls=0, under=0, at=0, span=10, length=None):
        length = length or self.lengths[block]
        self.packets.append(rows(COUNTS, *(
            count_row(block, under, value, length=length, event=event, at=at, span=span)
            for event, value in enumerate([count, calls]) if value)))
        self.account(0, count * length, count * length, 0, at + span)
        return count * length

    def save(self, ended=True):
        description = encode(RUN, CLOCK_OUTSIDE, 0, 0, 1000, 10 ** 6, 0, 128, len(self.cpus))
        packets = [description, rows(EVENTS, *self.events), *self.packets,
                   encode(OUTSIDE_RUN, self.flags, 64, 1000, self.end * MILLISECOND),
                   *(encode(OUTSIDE_CPU, cpu, *sums) for cpu, sums in self.cpus.items()),
                   *[encode(END, 0)] * ended]
        with tempfile.NamedTemporaryFile("w", dir=FOLDER.name, delete=False) as file:
            file.write(lines_of(packets, marker="#pcs3 "))
        return Path(file.name)
