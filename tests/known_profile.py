"""A program with awkward names and a made-up capture of it, for the tests of exports."""
from typing import NamedTuple
from pathlib import Path

from captures import CUT, USER, Sample, build_of, capture
from harness import CROSS, PROGRAMS, pcsamp, report, run

MARKUP = "</script><img src=x onerror=alert(1)>"
PUNCTUATION = "a;b&c'<!--"
HOSTILE_TASK = '<b id="injected">task</b>'
HOSTILE_MARK = "</script>\\phase"


class KnownProfile(NamedTuple):
    program: Path
    capture: Path

    def export(self, name, folder, *options):
        path = folder / f"profile.{name}"
        pcsamp("export", "--format", name, "-o", path, *options, *self)
        return path

    def counts(self, column, *options):
        """What `report` gives each function, leaving out zeros."""
        return {row["name"]: row[column] for row in report(*self, *options)["rows"] if row[column]}


def build_program(folder):
    """Returns the program, and the addresses of each name in it."""
    sources = [PROGRAMS / "exports" / name for name in ("main.c", "other.c", "awkward.s")]
    program = folder / "known program.elf"
    run(f"{CROSS}gcc", "-m32", "-g", "-fno-pie", "-static", "-nostdlib", "-Wl,-e,main",
        "-Wl,-Ttext=0x100100", *sources, "-o", program)
    addresses = {}
    for line in run(f"{CROSS}nm", "-n", program).stdout.splitlines():
        address, _, name = line.split(" ", 2)
        addresses.setdefault(name, []).append(int(address, 16))
    return program, addresses


def build_known_profile(folder):
    """Two CPUs run for a second each. The first half of that is marked "start"."""
    program, addresses = build_program(folder)

    def samples(count, *names, offset=0, which=0, **fields):
        callers = tuple(addresses[name][0] + 5 for name in names[:-1])
        return [Sample(addresses[names[-1]][which] + offset, callers, **fields)] * count

    first_half = [
        *samples(300, "main", "recurse", "recurse", "recurse", "helper", offset=3),
        *samples(100, "main", "recurse", "recurse"),
        *samples(100, "main", "outer", offset=15)]  # in `inlined`
    second_half = [
        *samples(130, "main", "from_other_file", "helper", which=1),
        *samples(120, "main", MARKUP),
        *samples(70, "main", MARKUP, PUNCTUATION),
        *samples(50, "main", "block 12"),
        *samples(40, "main", "(1) not an id"),
        *samples(35, "recurse", "helper", flags=CUT),
        *samples(30, "outer"),  # a root that is elsewhere called
        *[Sample(0x90000000)] * 25]
    other_cpu = samples(1000, "main", cpu=1, task=2, flags=USER)

    marked = [sample._replace(task=1, mark=mark)
              for mark, half in ((3, first_half), (4, second_half)) for sample in half]
    labels = [(1, "first"), (2, HOSTILE_TASK), (0, "start"), (0, HOSTILE_MARK)]
    path = folder / "known.pcs"
    path.write_text(capture(marked + other_cpu, labels=labels, build=build_of(program)))
    return KnownProfile(program, path)
