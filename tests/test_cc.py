"""pcsamp cc, and pcsamp debug on what it and the lab's tools build."""
import os
import re

import pytest

from harness import CROSS, compile_program, pcsamp, run
from machines import SOURCES, as_aout, link_as_lab


def write(folder, **files):
    """Each keyword names a file, with _ for its dot."""
    paths = [folder / name.replace("_", ".") for name in files]
    for path, text in zip(paths, files.values()):
        path.write_text(text + "\n")
    return paths


def symbols(program):
    rows = [line.split() for line in run(CROSS + "nm", program).stdout.splitlines()]
    return {row[2]: int(row[0], 16) for row in rows if len(row) == 3}


def test_course_c_links_from_separate_objects(tmp_path):
    write(tmp_path, a_c='int shared; void main() { set(); printf("%d\\n", shared); }',
          b_c="int shared; set() { for (int i = 0; i < 7; i++) shared++; }")
    pcsamp("cc", "-c", "a.c", "b.c", cwd=tmp_path)
    program = compile_program(tmp_path, tmp_path / "a.o", tmp_path / "b.o", "-lm", "--libc=sapc")
    assert pcsamp("run", program).stdout == "7\n"
    names = symbols(program)
    assert names["_start"] == 0x100100 and "pcsamp_tick" not in names
    assert names["shared"] // 4096 > names["_etext"] // 4096


def test_cxx_has_its_constructors_and_libgcc():
    assert pcsamp("run", "-O1", SOURCES / "objects.cpp").stdout == "before\n8 8\nafter\n"


@pytest.mark.parametrize("prefix", ["", "_"])
def test_assembly_of_either_era_links_with_c(tmp_path, prefix):
    sources = write(
        tmp_path, a_c='char text[] = "hi"; int _kept = 1; int main() { greet(); }',
        b_s=f".globl {prefix}greet\n{prefix}greet: incl _kept; pushl ${prefix}text\n"
            f"call {prefix}printf; popl %eax; ret")
    assert pcsamp("run", *sources).stdout == "hi"


@pytest.mark.parametrize("files", [
    {"a_s": '.globl _start\n_start: pushl $1f; call printf; popl %eax; ret\n1: .asciz "own"'},
    {"a_s": "movl $0x300000, %esp; call _startupc; int $3",
     "b_c": 'void startupc(void) { clr_bss(); init_devio(); printf("own"); }'},
    {"a_s": ".globl _start\n_start: movl $0x300000, %esp; call _startupc; int $3",
     "b_c": 'int main(void) { int here; if ((int)&here < 0x300000) printf("own"); }'},
], ids=["assembly", "a.out", "elf"])
def test_a_program_can_bring_its_own_start_up(tmp_path, files):
    assert pcsamp("run", *write(tmp_path, **files)).stdout.startswith("own")


@pytest.mark.parametrize("script", [
    "SECTIONS { OVERLAY 0x200000 : AT(0x280000) { .one { *(.one) } } . = _etext; }"
    " INSERT AFTER .text;",
    "SECTIONS { . = 0x100100; .text : { *(.text*) } .data : { *(.data* .rodata*) } _edata = .;"
    " .bss : { *(.bss*) } _end = .; OVERLAY 0x200000 : AT(0x280000) { .one { *(.one) } } }",
], ids=["inserted", "whole"])
def test_a_script_can_add_overlays(tmp_path, script):
    source, layout = write(tmp_path, a_c="""
        __attribute__((section(".one"))) int five(void) { return 5; }
        int main(void) { memcpy(five, (void *)0x280000, 64); exit(five()); }""", a_ld=script)
    pcsamp("run", source, "-T", layout, status=5)


@pytest.mark.parametrize("text, reason", [("int main(void) { oops }", "a.c:1"),
                                          ("int mian(void) { return 0; }", "main"),
                                          ("char big[3 << 20]; int main(void) {}", "4 MiB")])
def test_a_failed_build_says_why_and_keeps_the_old_program(tmp_path, text, reason):
    source, old = write(tmp_path, a_c=text, a_lnx="old")
    assert reason in pcsamp("cc", "--libc=sapc", source, "-o", old, status=1).stderr
    assert old.read_text() == "old\n"


@pytest.mark.parametrize("library", ["sapc", "standard"])
def test_link_options_work_as_in_gcc(library, tmp_path):
    write(tmp_path, a_c="#include <pcsampler.h>\nint main(void) { PCsamp_mark(0); }",
          b_c="void uncalled(void) {}")
    pcsamp("cc", "-c", "b.c", "-o", "b.o", "-lm", cwd=tmp_path)
    run(CROSS + "ar", "rcs", tmp_path / "libb.a", tmp_path / "b.o")
    linked = pcsamp("cc", "--libc", library, "a.c", "-Wl,--whole-archive", "libb.a",
                    "-Wl,--no-whole-archive", "-Wl,-z,nonsense", "-MMD", "-o", "p.lnx",
                    cwd=tmp_path)
    assert "uncalled" in symbols(tmp_path / "p.lnx")
    assert linked.stderr.count("nonsense") == 1
    assert (tmp_path / "p.d").read_text().startswith("p.lnx: a.c")


@pytest.mark.parametrize("option", ["-Wl,-b,{}", "-Wl,--format={}", "-Wl,-b -Wl,{}",
                                    "-Xlinker -b -Xlinker {}"])
def test_a_data_file_is_linked_in_as_binary(option, tmp_path):
    write(tmp_path, b_txt="*", a_c="extern char _binary_b_txt_start[];\n"
                                   "int main(void) { return *_binary_b_txt_start; }")
    pcsamp("run", "--timeout", 60, "a.c", *option.format("binary").split(), "b.txt",
           *option.format("elf32-i386").split(), cwd=tmp_path, status=ord("*"))


def test_a_source_is_never_overwritten(tmp_path):
    source, = write(tmp_path, a_c="int main(void) {}")
    for command in "cc", "record":
        pcsamp(command, source, "-o", source, status=2)
        assert source.read_text() == "int main(void) {}\n"


def test_a_missing_compiler_is_named_with_its_package():
    environment = {**os.environ, "PATH": "/none", "CROSS": ""}
    assert "gcc-i686-linux-gnu" in pcsamp("cc", "a.c", env=environment, status=1).stderr


def test_a_program_keeps_names_that_linkers_also_use(tmp_path):
    source, = write(tmp_path, a_c='int etext = 1, edata = 2, end = 3;\n'
                                  'int main() { printf("%d %d %d", etext, edata, end); }')
    assert pcsamp("run", source).stdout == "1 2 3"


def test_gdb_stops_at_main_and_sees_the_end():
    output = pcsamp("debug", "--batch", "--ex", "continue", SOURCES / "objects.cpp").stdout
    assert re.search(r"main \(\) at .*objects.cpp.*exited normally", output, re.S)
    assert "8 8" in output


def test_gdb_stops_at_a_fault_with_the_programs_stack(tmp_path):
    source, = write(tmp_path, a_c="void bad(int *p) { *p = 1; } int main() { bad((int *)-8); }")
    output = pcsamp("debug", "--batch", "--ex", "continue", "--ex", "backtrace", source).stdout
    assert re.search(r"signal handler called.*bad \(p=0xfffffff8\).* main \(\)", output, re.S)


def test_gdb_finds_the_stack_that_overflowed(tmp_path):
    source, = write(tmp_path, a_c="int f(int n) { return f(n + 1); } int main() { f(0); }")
    output = pcsamp("debug", "--batch", "--ex=continue", "--ex=print n > 9999", "--ex=backtrace 4",
                    source).stdout
    assert "Exception 8" in output and "$1 = 1" in output and re.search(r"#3 .* in f ", output)


def test_gdb_has_an_old_binarys_names(tmp_path):
    program = as_aout(link_as_lab(tmp_path, "greedy"))
    output = pcsamp("debug", "--batch", "--ex", "break some", "--ex", "continue", program).stdout
    assert re.search(r"in main \(\).*in some \(\)", output, re.S)


@pytest.mark.parametrize("library", ["sapc", "standard"])
def test_a_function_with_a_page_of_alignment_leaves_the_entry_in_place(library, tmp_path):
    (tmp_path / "aligned.c").write_text("""
        __attribute__((aligned(4096))) void work(void) { for (volatile int i = 0; i < 99999; i++); }
        int main(void) { work(); return 0; }""")
    shown = pcsamp("record", f"--libc={library}", "--clock", "nmi", "aligned.c", cwd=tmp_path)
    assert "work" in shown.stdout
