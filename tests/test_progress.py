"""On a real terminal, a recording's progress shows, and leaves the program's screen as it was."""
import pytest
from harness import PCSAMP, compile_program, run, wait_until

SOURCE = r"""
#include <stdio.h>
int main(void)
{
    for (int key; (key = rawgetc(CONSOLE)) != 'q';)
        printf(key == 'p' ? "one\ntwo\nthree\nfour\nname? " : key == 'l' ? "ann\n" :
               "below\033[A\rabove");
    return 0;
}
"""


@pytest.fixture
def tmux(tmp_path):
    def command(*words):
        return run("tmux", "-f", "/dev/null", "-S", "socket", *words, cwd=tmp_path).stdout

    yield command
    command("kill-server")


def test_progress_keeps_off_the_programs_text(tmux, tmp_path):
    def screen():
        return tmux("capture-pane", "-p").splitlines()

    def await_screen(*lines):
        wait_until(lambda: [line[:21] for line in screen()] == list(lines))

    (tmp_path / "p.c").write_text(SOURCE)
    program = compile_program(tmp_path, tmp_path / "p.c")
    progress = "pcsamp: recording for"
    tmux("new-session", "-d", "-x", "30", "-y", "4", PCSAMP, "record", "--timeout", "100", program)
    await_screen(progress, "", "", "")
    tmux("send-keys", "p")
    await_screen("three", "four", "name?", progress)
    tmux("send-keys", "l")
    await_screen("three", "four", "name? ann", progress)
    tmux("send-keys", "m")
    await_screen("three", "four", "above ann", "below")
    run("sleep", "1.2")  # two more showings would be due
    assert screen() == ["three", "four", "above ann", "below"]
