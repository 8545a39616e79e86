"""The unwinder and its tables, in a kernel that dies of any fault."""
import pytest

from harness import CROSS, PROGRAMS, ROOT, pcsamp, run

SOURCES = PROGRAMS / "stacks/kernel"
APPROXIMATE, CUT, CORRUPT = 2, 4, 8
OFF, SMALL_PAGES, LARGE_PAGES, PAE, RECURSIVE, HIDDEN, PRIVATE = range(7)
GCC = [CROSS + "gcc", "-m32", "-O2", "-g", "-march=i386", "-ffreestanding", "-fno-pie",
       "-fno-stack-protector", "-fno-asynchronous-unwind-tables", "-I", ROOT / "sampler",
       "-I", ROOT]


class Kernel:
    def __init__(self, folder):
        self.folder = folder
        self.compile(*SOURCES.glob("*.c"), SOURCES / "interrupt.S",
                     *ROOT.glob("sampler/x86/memory*.c"), *ROOT.glob("sampler/unwind/*.c"))

    def compile(self, *arguments):
        run(*GCC, "-c", *arguments, cwd=self.folder)

    def link(self, path, offset=0, *objects, without=None):
        boot = path.with_suffix(".boot.o")
        self.compile(f"-DOFFSET={offset}", SOURCES / "boot.S", "-o", boot)
        common = [each for each in sorted(self.folder.glob("*.o")) if each.name != without]
        run(CROSS + "ld", "-m", "elf_i386", f"--defsym=OFFSET={offset}", "-T",
            SOURCES / "kernel.ld", boot, *common, *objects, "-o", path)
        return path

    def link_with_table(self, folder, offset=0):
        first = self.link(folder / "first", offset)
        pcsamp("unwind-table", first, "-o", folder / "table.o")
        return self.link(folder / "second", offset, folder / "table.o")

    def link_variant(self, folder, flag, *objects):
        self.compile(flag, SOURCES / "walks.c", "-o", folder / "walks.o")
        return self.link(folder / "variant", 0, folder / "walks.o", *objects, without="walks.o")


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return Kernel(tmp_path_factory.mktemp("kernel"))


def boot(image, layout=OFF):
    output = run("qemu-system-i386", "-kernel", image, "-nodefaults", "-display", "none",
                 "-no-reboot", "-debugcon", "stdio", "-device", "isa-debug-exit,iobase=0xf4",
                 "-device", f"loader,addr=0x2ff000,data={layout},data-len=4", status=1).stdout
    return {name: (int(first, 16), int(second, 16))
            for name, first, second in (line.split("\t") for line in output.splitlines())}


@pytest.mark.parametrize("layout, offset", [
    (SMALL_PAGES, 0), (SMALL_PAGES, 0x80000000), (LARGE_PAGES, 0xc0000000), (PAE, 0),
    (RECURSIVE, 0xc0000000)])
def test_bad_frames_end_the_walk_without_a_fault(kernel, tmp_path, layout, offset):
    walks = boot(kernel.link_with_table(tmp_path, offset), layout)
    deepest = walks["random"][1]
    assert deepest >= 3
    assert walks == {
        "probe": (1, 0),
        "cr2 and idt": (0x12345678, 0x1000),
        "stale blocks": (0, 0),
        "null": (APPROXIMATE, 6),
        "just fits": (APPROXIMATE, 6),
        "too deep": (APPROXIMATE | CUT, 5),
        **{name: (APPROXIMATE | CORRUPT, 6)
           for name in ("odd", "circular", "own frame", "far off", "unmapped", "half mapped")},
        "first of a thread": (APPROXIMATE, 5),
        "far table": (APPROXIMATE, 6) if layout == RECURSIVE else (APPROXIMATE | CUT, 0),
        "interrupt": (0, 1),
        "interrupt from ring 3": (0, 0),
        "another stack": (0, 1),
        "own stack": (0, 5),
        "random": (0, deepest),
        "bounded": (APPROXIMATE | CORRUPT, 3),
        "switched": (APPROXIMATE | CORRUPT, 0),
    }


def test_without_page_tables_only_bounds_and_the_own_page_are_trusted(kernel, tmp_path):
    walks = boot(kernel.link_with_table(tmp_path, 0xc0000000), HIDDEN)
    assert walks["null"] == (APPROXIMATE | CUT, 0)
    assert walks["bounded"] == (APPROXIMATE | CORRUPT, 3)
    assert walks["own stack"] == (0, 5)


def test_an_identity_map_is_not_taken_to_be_in_every_address_space(kernel, tmp_path):
    walks = boot(kernel.link(tmp_path / "kernel"), PRIVATE)
    assert walks["far table"] == (APPROXIMATE, 6)
    assert walks["switched"] == (APPROXIMATE | CUT, 0)


def test_without_paging_or_table_frame_pointers_are_followed(kernel, tmp_path):
    walks = boot(kernel.link(tmp_path / "kernel"))
    assert walks["null"] == (APPROXIMATE, 6)
    assert walks["circular"] == walks["far off"] == (APPROXIMATE | CORRUPT, 6)
    assert walks["own stack"] == (APPROXIMATE, 0)


def test_record_keeps_the_pc_of_a_spoilt_stack_and_marks_it(tmp_path):
    source = PROGRAMS / "stacks/spoilt_frames.c"
    said = pcsamp("record", "--clock", "nmi", "-o", "capture", "-O0", source, cwd=tmp_path).stderr
    assert "unwind table" not in said
    folded = pcsamp("export", "--format", "folded", "spoilt_frames.lnx", "capture", cwd=tmp_path)
    stacks = {stack for stack, count in (line.rsplit(" ", 1) for line in folded.stdout.splitlines())
              if int(count) > 20}
    spoilt = {f"[corrupt stack];spoil_frames;{name}"
              for name in ("null", "odd", "unmapped", "circular")}
    assert stacks >= spoilt
    assert [stack.endswith(";main;spoil_frames;sound") for stack in stacks - spoilt] == [True]


def code_symbols(image):
    return [line for line in run(CROSS + "nm", "-n", image).stdout.splitlines()
            if " t " in line.lower()]


def test_the_table_moves_no_code_and_is_the_same_after_the_second_link(kernel, tmp_path):
    second = kernel.link_with_table(tmp_path)
    assert code_symbols(second) == code_symbols(tmp_path / "first")
    pcsamp("unwind-table", second, "-o", tmp_path / "again.o")
    assert (tmp_path / "again.o").read_bytes() == (tmp_path / "table.o").read_bytes()


@pytest.mark.parametrize("change, moves_code", [("-DFRAME_PADDING=32", False), ("-O1", True)])
def test_a_stale_table_is_not_trusted(kernel, tmp_path, change, moves_code):
    before = kernel.link_variant(tmp_path, "-O2")
    symbols = code_symbols(before)
    pcsamp("unwind-table", before, "-o", tmp_path / "table.o")
    after = kernel.link_variant(tmp_path, change, tmp_path / "table.o")
    assert (code_symbols(after) != symbols) == moves_code
    walks = boot(after)
    assert walks["stale blocks"] == (1, 0)
    assert walks["own stack"][0] & APPROXIMATE


def test_unwind_table_refuses_what_it_cannot_use(kernel, tmp_path):
    image, table = kernel.link(tmp_path / "kernel"), tmp_path / "table.o"
    assert "-o" in pcsamp("unwind-table", image, status=2).stderr
    assert "its own input" in pcsamp("unwind-table", image, "-o", image, status=2).stderr
    assert "missing" in pcsamp("unwind-table", tmp_path / "missing", "-o", table, status=1).stderr
    run(CROSS + "objcopy", "--strip-debug", image)
    assert "with -g" in pcsamp("unwind-table", image, "-o", table, status=1).stderr
    assert not table.exists()
