"""Calls that were made into jumps, and those that start a recording."""
from harness import compile_program, pcsamp, report

PROGRAM = r"""
    __asm__(".text; .globl count_down, to_loop, common, to_label\n"
            ".type count_down, @function\n"
            "count_down: dec %eax; jnz count_down; ret\n"
            ".size count_down, . - count_down\n"
            "to_loop: mov $5, %eax; jmp count_down\n"
            "to_label: jmp common\n"
            ".skip 200\n"
            "common: ret");
    void to_loop(void), to_label(void), common(void);
    int main(void) {
        for (int i = 0; i < 9; i++) to_loop();
        for (int i = 0; i < 4; i++) to_label();
        common();
    }"""


def test_jumps_count_where_the_first_instruction_cannot_tell(tmp_path):
    (tmp_path / "p.c").write_text(PROGRAM)
    program, capture = compile_program(tmp_path, tmp_path / "p.c"), tmp_path / "p.pcs"
    pcsamp("record", "--timeout", 60, "--exact", "-o", capture, program)
    for view in [], ["--tree"]:
        rows = {row["name"]: (row["calls"], row["self"])
                for row in report(program, capture, *view)["rows"]}
        assert rows["count_down"] == (9, 9 * 11) and rows["common"] == (5, 5)


def test_a_recording_can_start_at_one_of_several_namesakes(tmp_path):
    for file in "a", "b":
        (tmp_path / f"{file}.c").write_text(
            f"static void helper(void) {{}} void run_{file}(void) {{ helper(); }}")
    (tmp_path / "p.c").write_text("void run_a(void), run_b(void); int main() { run_a(); run_b(); }")
    program = compile_program(tmp_path, *sorted(tmp_path.glob("*.c")))
    for name, status in ("helper (b.c)", 0), ("helper (program.lnx: b.c)", 0), ("helper (.c)", 1):
        said = pcsamp("record", "--timeout", 60, "--exact", "--start-at", name, program,
                      cwd=tmp_path, status=status)
        assert ("helper (b.c)" in said.stdout) == (status == 0) and "a.c" not in said.stdout
