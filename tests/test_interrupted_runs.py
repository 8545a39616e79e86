"""How much a run that a timeout or a signal ended has counted depends on the host."""
import subprocess

from harness import compile_program, pcsamp
from machines import WAIT_SECONDS, read_until, started

PROGRAM = """#include <stdio.h>
    void linger(void) { printf("ready\\n"); for (;;) continue; }
    int main(void) { linger(); }"""


def test_diff_does_not_take_an_interrupted_run_for_a_whole_one(tmp_path):
    (tmp_path / "p.c").write_text(PROGRAM)
    program = compile_program(tmp_path, tmp_path / "p.c")
    part, endless = tmp_path / "part.pcs", tmp_path / "endless.pcs"
    for options in ["-o", part, "--stop-at", "linger"], ["-o", endless]:
        with started("record", "--exact", *options, program, stdin=subprocess.DEVNULL) as process:
            read_until(process.stdout.fileno(), b"ready")
            process.terminate()
            process.communicate(timeout=WAIT_SECONDS)

    assert "since a timeout" in pcsamp("diff", part, endless).stdout
    assert "timeout" in pcsamp("diff", "--fail-above", 1, endless, part, status=1).stderr
    assert "not above" in pcsamp("diff", "--fail-above", 1, part, part).stderr
