"""Standard C programs, on newlib: what they get, how the library is chosen, and their profiles."""
import os
import pty
import subprocess
import time

import pytest
from harness import CROSS, PCSAMP, PROGRAMS, compile_program, pcsamp, report, run

SOURCES = PROGRAMS / "standard"
NEEDS_STANDARD = '#include <stdio.h>\nint main(void) { fputs("hi\\n", stderr); return 3; }\n'
SUITS_BOTH = '#include <stdio.h>\nint main(void) { puts("hi"); return 3; }\n'


def boot(program, *words, options=(), **more):
    arguments = [part for word in words for part in ("--arg", word)]
    return pcsamp("run", "--timeout", "100", *options, *arguments, program, **more)


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("machine"), "--libc=standard", "-O1",
                           SOURCES / "machine.c")


def test_a_program_prints_what_it_does_on_the_host(tmp_path):
    words = ["in.txt", "", "two words, a comma", "--timeout", "é"]
    given = write(tmp_path, "in.txt", "a\r\n\0b")
    here = boot(SOURCES / "library.c", *words, options=["-O2", "--file", "in.txt"], cwd=tmp_path,
                status=42, text=False)
    assert here.stderr == b""
    assert given.read_bytes() == b"a\r\n\0b" and list(tmp_path.iterdir()) == [given]

    run("gcc", "-w", "-O2", SOURCES / "library.c", "-lm", "-o", tmp_path / "host")
    assert here.stdout == run("./host", *words, cwd=tmp_path, status=42, text=False).stdout


@pytest.mark.parametrize("options, least, most", [([], 238, 243), (["--memory", "16"], 8, 9)])
def test_the_heap_is_as_large_as_the_machine(machine, options, least, most):
    size, rest = boot(machine, "heap", options=options).stdout.split(" MiB, ")
    assert least <= int(size) <= most and rest == "0\n"


def test_a_large_program_can_be_sampled_on_the_target(machine, tmp_path):
    result = pcsamp("record", "--timeout", "100", "--clock", "nmi", "--arg", "heap", machine,
                    cwd=tmp_path)
    assert " MiB, 0\n" in result.stdout and "fill_heap" in result.stdout


def test_the_stack_is_large_and_its_end_is_guarded(machine):
    assert boot(machine, "recurse", "7000").stdout == "7000\n"
    assert "stack overflowed" in boot(machine, "recurse", "9000", status=125).stderr


def test_sse_works_on_the_stack_and_the_heap(machine):
    assert boot(machine, "sse").stdout == "16\n"


def test_the_clocks_follow_the_instructions(machine):
    assert boot(machine, "time").stdout == "0.200 0.20 1577836800\n"


def test_on_the_wall_clock_the_date_is_today(machine):
    date = boot(machine, "time", options=["--realtime"]).stdout.split()[2]
    assert abs(int(date) - time.time()) < 200


def test_a_null_pointer_faults_and_abort_has_its_status(machine):
    assert "in main: Page fault" in boot(machine, "null", status=125).stderr
    boot(machine, "abort", status=134)


def test_input_and_output_keep_every_byte(machine):
    data = bytes(range(256)) * 300
    assert boot(machine, "copy", input=data, text=False).stdout == data + b"end"


def converse(machine, stdin):
    return subprocess.Popen([PCSAMP, "run", "--timeout", "100", "--arg", "copy", machine],
                            stdin=stdin, stdout=subprocess.PIPE)


def test_a_pipe_that_stays_open_is_read_as_it_comes(machine):
    with converse(machine, subprocess.PIPE) as child:
        child.stdin.write(b"early\n")
        child.stdin.flush()
        assert child.stdout.readline() == b"early\n"
        assert child.communicate(b"\x04\x10\r\0late")[0] == b"\x04\x10\r\0lateend"
    assert child.returncode == 0


def test_a_terminal_has_echo_rubout_and_ctrl_d(machine):
    keyboard, terminal = pty.openpty()
    with converse(machine, terminal) as child:
        os.write(keyboard, b"first\n")
        assert child.stdout.read(12) == b"first\nfirst\n"
        os.write(keyboard, b"ax\x7fb\r\x04")
        assert child.stdout.read() == b"ax\b \bb\nab\nend"
    os.close(keyboard)
    os.close(terminal)


def test_only_the_files_that_were_named_can_be_read(machine, tmp_path):
    (tmp_path / "data/deep").mkdir(parents=True)
    for name in "one", "other", "data/deep/two":
        write(tmp_path, name, name)
    (tmp_path / "data/link").symlink_to(tmp_path / "other")

    result = boot(machine, "open", "one", "./data//deep/two", "other", "data/link", cwd=tmp_path,
                  options=["--file", "./one", "--file", "data/"])
    assert result.stdout == "1100"
    assert "cannot read other unless --file" in result.stderr and "read one" not in result.stderr


def test_what_cannot_be_given_is_refused(machine, tmp_path):
    large = tmp_path / "large"
    large.write_bytes(bytes(3 << 20))
    lab = compile_program(tmp_path, write(tmp_path, "both.c", SUITS_BOTH))

    for program, options, status, words in [
            (machine, ["--file", tmp_path / "absent"], 1, "No such file"),
            (machine, ["--file", large, "--memory", "8"], 1, "raise --memory"),
            (machine, ["--memory", "4G"], 2, "from 8 to 3072"),
            (machine, ["--libc=glibc"], 2, "sapc or standard"),
            (machine, ["--libc=sapc"], 2, "was not built with --libc=sapc"),
            (lab, ["--arg", "x"], 2, "--libc=standard")]:
        assert words in boot(program, options=options, status=status).stderr


def test_the_lab_s_library_is_kept_unless_only_the_standard_one_will_do(tmp_path):
    both = write(tmp_path, "both.c", SUITS_BOTH)
    standard = write(tmp_path, "standard.c", NEEDS_STANDARD)

    kept = boot(both, text=False)
    assert (kept.stdout, kept.stderr) == (b"hi\r\n", b"")
    chosen = boot(standard, status=3)
    assert chosen.stdout == "hi\n"
    assert len(chosen.stderr.splitlines()) == 1 and "--libc=standard" in chosen.stderr
    assert "stderr" in pcsamp("cc", "--libc=sapc", standard, cwd=tmp_path, status=1).stderr
    assert "--libc=standard" in pcsamp("cc", "-c", standard, cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("text, status", [
    ("#include <stdlib.h>\nint main(void) { return !malloc(8 << 20); }", 0),
    ("__thread int n; int main(void) { return n; }", 125),
    ('int main(void) { __asm__("xorps %xmm0, %xmm0"); return 0; }', 125)])
def test_a_run_that_fails_on_the_lab_s_library_names_the_option(tmp_path, text, status):
    assert "--libc=standard" in boot(write(tmp_path, "a.c", text), status=status).stderr


@pytest.mark.parametrize("header", ["time.h", "cpu.h"])
def test_a_mistake_is_shown_with_the_library_that_the_program_was_meant_for(tmp_path, header):
    source = write(tmp_path, "a.c", f"#include <{header}>\nint main(void) {{ return typo; }}\n")
    said = pcsamp("cc", source, cwd=tmp_path, status=1).stderr
    assert "typo" in said and "No such file" not in said


def test_objects_of_the_two_kinds_are_not_mixed(tmp_path):
    def cc(*arguments, **options):
        return pcsamp("cc", *arguments, cwd=tmp_path, **options).stderr

    write(tmp_path, "main.c", "void greet(void);\nint main(void) { greet(); return 5; }\n")
    write(tmp_path, "greet.c", '#include <stdio.h>\nvoid greet(void) { printf("%d", 1); }\n')
    for name in "main", "greet":
        cc("-c", f"{name}.c", "-o", f"lab-{name}.o")
        cc("-c", "--libc", "standard", f"{name}.c")
    run(f"{CROSS}ar", "rcs", "libgreet.a", "lab-greet.o", cwd=tmp_path)

    assert cc("main.o", "greet.c") == ""
    assert boot(tmp_path / "a.out", status=5).stdout == "1"
    assert "lab-greet.o was compiled for the lab" in cc("main.o", "lab-greet.o", status=1)
    assert "libgreet.a was compiled for the lab" in cc("main.o", "-L.", "-lgreet", status=1)
    assert "lab-main.o was not compiled with" in cc("lab-main.o", "greet.o")
    assert "greet.o was compiled with" in cc("--libc=sapc", "main.c", "greet.o", status=1)


def test_cplusplus_has_new_and_destructors(tmp_path):
    source = write(tmp_path, "a.cpp", """#include <stdio.h>
        struct Noisy { int *n = new int(7); ~Noisy() { fprintf(stdout, "%d", *n); } } noisy;
        int main() {}""")
    assert boot(source).stdout == "7"


@pytest.mark.parametrize("options", [[], ["--clock", "nmi"], ["-DOWN_CALLS"]],
                         ids=["outside", "loader", "own calls"])
def test_library_functions_have_names_lines_and_whole_stacks(tmp_path, options):
    pcsamp("record", "--timeout", "100", "-fno-builtin", *options, SOURCES / "busy.c", cwd=tmp_path)
    profile = tmp_path / "busy.lnx", tmp_path / "busy.pcs"
    stacks = [line.rsplit(" ", 1)[0].split(";")
              for line in pcsamp("export", "--format", "folded", *profile).stdout.splitlines()]

    for function, caller in [("memcpy", "copy_strings"), ("strlen", "copy_strings"),
                             ("sin", "calculate"), ("snprintf", "calculate"), ("setjmp", "jump"),
                             ("longjmp", "jump")]:
        assert any(stack[stack.index("main"):][:3] == ["main", caller, function]
                   for stack in stacks if "main" in stack), function
    assert not [stack for stack in stacks if any(name.startswith("[") for name in stack)]
    assert all("main" in stack for stack in stacks if {"setjmp", "longjmp", "sin"} & set(stack))
    assert any(row["file"].endswith("/strlen.c") and row["line"] > 0
               for row in report(*profile, "--by", "line")["rows"] if row["file"])


def test_the_histogram_comes_on_the_console(tmp_path):
    program = compile_program(tmp_path, "-fno-builtin", "-DOWN_CALLS", SOURCES / "busy.c")
    rows = report(program, write(tmp_path, "log", boot(program).stdout))["rows"]
    assert {"memcpy", "strlen"} <= {row["name"] for row in rows}
