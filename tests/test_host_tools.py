"""A host that lacks a tool is told which package has it, and `make setup` takes nothing away."""
import os
import shutil

import pytest
from harness import CROSS, ROOT, pcsamp, run


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def compile_with(tmp_path):
    """Compiles with a gcc of the given name, whose answers to -print options can be replaced."""
    def compile_file(prefix, name, answers):
        cases = "".join(f"*{question}*) echo {answer} ;;\n" for question, answer in answers.items())
        write_script(tmp_path / f"{prefix}gcc", f'case "$*" in\n{cases}'
                     f'*) PATH="{os.environ["PATH"]}" exec {CROSS}gcc "$@" ;;\nesac')
        (tmp_path / name).write_text("int main(void) { return 0; }\n")
        return pcsamp("cc", name, "-o", "a.lnx", cwd=tmp_path, status=1,
                      env={**os.environ, "PATH": str(tmp_path), "CROSS": prefix}).stderr
    return compile_file


@pytest.mark.parametrize("prefix, package", [("i686-linux-gnu-", "g++-i686-linux-gnu"),
                                             ("", "g++-multilib"),
                                             ("i686-elf-", "g++-i686-linux-gnu")])
def test_a_missing_cxx_compiler_names_its_package(compile_with, prefix, package):
    said = compile_with(prefix, "a.cpp", {"-print-prog-name=cc1plus": "cc1plus"})
    assert "no C++ compiler" in said and f"package {package}" in said


@pytest.mark.parametrize("prefix, library, folder, package", [
    ("", "/usr/lib/gcc/x86_64-linux-gnu/12/libgcc.a", "32", "gcc-multilib"),
    ("i686-elf-", "libgcc.a", ".", "gcc-i686-linux-gnu")])
def test_a_missing_libgcc_names_its_package(compile_with, prefix, library, folder, package):
    said = compile_with(prefix, "a.c", {"-print-libgcc": library, "-print-multi": folder})
    assert "no libgcc for i386" in said and f"package {package}" in said


@pytest.mark.parametrize("installed, wanted, unwanted", [
    ("gcc-multilib", "g++-multilib", "i686-linux-gnu"),
    ("nothing", "g++-i686-linux-gnu", "multilib")])
def test_setup_keeps_gcc_multilib(tmp_path, installed, wanted, unwanted):
    for tool in "cat", "tr", "env", "ls":
        (tmp_path / tool).symlink_to(shutil.which(tool))
    write_script(tmp_path / "id", "echo 0")
    write_script(tmp_path / "apt-get", 'echo "apt-get $*"')
    write_script(tmp_path / "dpkg-query", f'[ "$3" = {installed} ] && echo installed')
    said = run(ROOT / "mk/packages", "install", "test", env={"PATH": str(tmp_path)}).stdout
    [command] = [line for line in said.splitlines() if line.startswith("apt-get install")]
    assert {wanted, "--no-remove"} <= set(command.split()) and unwanted not in command
