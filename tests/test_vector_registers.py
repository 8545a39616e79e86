"""A tick saves no SSE or MMX registers, so the sources use none, whatever a kernel's flags."""
import re

import pytest
from harness import CROSS, ROOT, RUNTIME, run

CLANG = ["clang", "--target=i686-elf"]
EAGER = ["-O3", "-march=haswell", "-ffreestanding", "-w"]
SOURCES = sorted((RUNTIME / "src").glob("*.c"))


def test_gcc_is_kept_from_them(tmp_path):
    run(CROSS + "gcc", "-m32", *EAGER, "-mfpmath=sse", "-c", *SOURCES, cwd=tmp_path)
    code = run(CROSS + "objdump", "-d", *tmp_path.glob("*.o")).stdout
    assert "<pcsamp_unwind>:" in code and not re.findall(r".*%[xyz]?mm\d.*", code)


@pytest.mark.parametrize("flags", [[], ["-mno-sse"]], ids=["its defaults", "MMX alone"])
def test_clang_refuses_every_file_and_names_the_flags(flags):
    said = run(*CLANG, *EAGER, *flags, "-E", *SOURCES, status=1).stderr
    assert said.count("error: \"compile the sampler with -mno-sse -mno-mmx") >= len(SOURCES)


def test_clang_takes_the_flags_that_it_named():
    run(*CLANG, *EAGER, "-mno-sse", "-mno-mmx", "-fsyntax-only", *SOURCES)


def test_the_core_alone_refuses_too():
    said = run(*CLANG, *EAGER, "-E", f"-I{ROOT}/sapc/include", ROOT / "pcsampler.c", status=1)
    assert "-mno-sse" in said.stderr
