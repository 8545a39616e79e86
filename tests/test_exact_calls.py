"""Calls that the compiler or the programmer made into jumps."""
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
