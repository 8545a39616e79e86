"""Where recording from outside meets the sampler on the target."""
import pytest

from harness import compile_program, pcsamp, report
from long_mode import build_long_mode

FUNCTIONS = """#include <pcsampler.h>
    void before(void) {} void after(void) {}
    """


def record_exactly(folder, source):
    """Returns which of the two functions were recorded, and what the command said."""
    (folder / "p.c").write_text(FUNCTIONS + source)
    program = compile_program(folder, folder / "p.c")
    said = pcsamp("record", "--timeout", 60, "--exact", "-o", folder / "p.pcs", program).stderr
    names = {row["name"] for row in report(program, folder / "p.pcs")["rows"]}
    return names & {"before", "after"}, said


@pytest.mark.parametrize("source, recorded", [
    ('int main(void) { before(); PCsamp_mark("phase"); after(); }', {"before", "after"}),
    ("int main(void) { before(); PCsamp_off(); after(); }", {"before"}),
    ("void (*start)(void) = PCsamp_on; int main(void) { before(); start(); after(); }", {"after"})])
def test_the_recording_waits_only_for_a_call_that_the_program_can_make(tmp_path, source, recorded):
    names, said = record_exactly(tmp_path, source)
    assert names == recorded and "warning" not in said


def test_calls_that_only_the_target_obeys_draw_a_warning(tmp_path):
    names, said = record_exactly(tmp_path, """char code[4];
        int main(void) { before(); PCsamp_reset(); PCsamp_code_load("f", code, 4); after(); }""")
    assert names == {"before", "after"}
    assert "before PCsamp_reset" in said and "generated" in said


def test_an_x86_64_kernel_is_not_advised_to_link_the_sampler(tmp_path):
    said = pcsamp("record", "--clock", "pit", build_long_mode(tmp_path), cwd=tmp_path, status=1)
    assert "i386 only" in said.stderr
