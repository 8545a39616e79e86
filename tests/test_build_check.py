"""A real capture fits its own build, and no build with one other byte of code."""
import pytest

from harness import CROSS, PROGRAMS, compile_program, pcsamp, report, run
from kernels import ARCHIVE, boot, compile_kernel

# Loaded off a round address, with a gap after the code, and a GDT among the constants.
SCRIPT = """ENTRY(start) SECTIONS {
    . = 0x100100;
    .text : { *(.multiboot) *(.text*) }
    .rodata ALIGN(4K) : { *(.rodata*) }
    .data ALIGN(4K) : { *(.data*) } }"""
SEGMENT = """.section .rodata
gdt: .quad 0, 0x00cf9a000000ffff, 0x00cf92000000ffff, 0x00cff2000000ffff
pointer: .word 31; .long gdt
.text
.globl __wrap_PCsamp_on
__wrap_PCsamp_on:
    cli; push %fs; sub $8, %esp; sgdt (%esp); lgdt pointer
    mov $16, %eax; mov %eax, %fs; lgdt (%esp); add $8, %esp; pop %fs; sti
    jmp __real_PCsamp_on
"""


def sections_of(program):
    """A name to its size and its offset in the file."""
    rows = (line.split() for line in run(CROSS + "objdump", "-h", program).stdout.splitlines())
    return {row[1]: [int(row[i], 16) for i in (2, 5)] for row in rows if len(row) == 7
            and row[0].isdigit()}


def assert_checked(program, capture, *names):
    assert not [text for text in report(program, capture)["warnings"] if program.name in text]
    sections, changed = sections_of(program), program.with_name("changed")
    for size, offset in map(sections.get, names):
        for place in offset, offset + size - 1:
            contents = bytearray(program.read_bytes())
            contents[place] ^= 4
            changed.write_bytes(contents)
            assert "another build" in pcsamp("report", changed, capture, status=1).stderr


@pytest.mark.parametrize("clock", ["nmi", "outside"])
def test_overlays_and_constants_of_a_program_without_sampler_calls(tmp_path, clock):
    (tmp_path / "main.c").write_text("""
        __attribute__((section(".red"))) int red(int x) { return x + 5; }
        __attribute__((section(".blue"))) int blue(int x) { return x + 6; }
        int other(int x) { return x * 1.5; }
        int main(void) { return other(0); }""")
    program = compile_program(tmp_path, tmp_path / "main.c", "-T", PROGRAMS / "moving/overlays.ld")
    pcsamp("record", "--clock", clock, "-o", tmp_path / "capture", program)
    assert_checked(program, tmp_path / "capture", ".text", ".red", ".blue", ".rodata")


def test_overlays_of_a_program_with_the_sampler(tmp_path):
    program = compile_program(tmp_path, PROGRAMS / "moving/overlay_calls.c",
                              "-T", PROGRAMS / "moving/overlays.ld")
    pcsamp("record", "--timeout", 60, "-o", tmp_path / "capture", program)
    assert_checked(program, tmp_path / "capture", ".text", ".red", ".blue")


def test_a_kernel_with_gaps_and_a_constant_gdt(tmp_path):
    (tmp_path / "kernel.ld").write_text(SCRIPT)
    (tmp_path / "segment.s").write_text(SEGMENT)
    objects = compile_kernel(tmp_path, "base.c", "three_calls.c", tmp_path / "segment.s")
    kernel = tmp_path / "kernel.elf"
    run(CROSS + "ld", "-m", "elf_i386", "-T", tmp_path / "kernel.ld", "--defsym=HEIGHT=0",
        "--wrap=PCsamp_on", *objects, ARCHIVE, "-o", kernel)
    boot(kernel, tmp_path / "log")
    assert_checked(kernel, tmp_path / "log", ".text")
