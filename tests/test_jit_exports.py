"""jit-elf and perf-map, read by objdump, readelf and gdb."""
import re

import pytest

from harness import CROSS, PROGRAMS, compile_program, pcsamp, report, run
from moving import Script

NEAR, FAR = 0x380000, 0x390000


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agent")
    program = compile_program(folder, "-std=c89", "-Wall", "-Werror", PROGRAMS / "moving/agent.c")
    pcsamp("record", "-o", folder / "capture", program)
    pcsamp("export", "--format", "jit-elf", "-o", folder / "jit.elf", program, folder / "capture")
    return program, folder / "capture", folder / "jit.elf"


def test_an_agent_names_samples_and_their_lines(agent):
    rows = report(*agent[:2], "--by", "line")["rows"][:3]
    assert {(row["function"], row["file"], row["line"]) for row in rows} == {
        ("short <one>", "inlined.js", 7), ("long", "long.js", 1199), ("neighbour", None, None)}


def test_objdump_reads_sections_symbols_bytes_and_lines(agent):
    checked = run(CROSS + "readelf", "--all", "--debug-dump", agent[2])
    assert checked.stderr == ""
    sections = re.findall(r"(\.text\S*) +PROGBITS +(\w+) \w+ (\w+)", checked.stdout)
    assert sections == [(".text.0", "00380000", "000049"), (".text.2", "00390000", "001388"),
                        (".text.3", "70000000", "000010")]

    listing = run(CROSS + "objdump", "-dl", agent[2]).stdout
    assert re.search(r"<short <one>>:\n.*\n.*short.js:10\n.*mov +\$0x1e8480,%ecx\n"
                     r".*inlined.js:7\n.*dec +%ecx", listing)
    assert re.search(r"long.js:1199\n(.*nop\n)+.*mov.*\n.*dec.*\n.*jne.*\n +391387:.*ret", listing)


def test_gdb_reads_it_beside_the_program(agent):
    commands = [f"add-symbol-file {agent[2]}", f"info symbol {NEAR + 68}",
                f"info line *{FAR + 2501}", f"x/i {NEAR + 5}"]
    said = run("gdb", "-q", "-nx", "-batch", agent[0], *(f"-ex={each}" for each in commands))
    assert "neighbour + 4 in section .text.0" in said.stdout
    assert 'Line 1100 of "long.js"' in said.stdout
    assert re.search(r"dec +%ecx", said.stdout)


def test_lifetimes_are_clipped_to_the_run_and_end_without_an_unload(tmp_path):
    script = Script().load("before", 0x9000, 16).unload(0x9000).load("A", 0x1000, 0x100)
    script.load("zero", 0, 8).load("C", 0x3000, 16).do("ON").sample(0x1000, 10)
    script.unload(0x1000).load("B", 0x1040, 0x40).sample(0x1040, 20)
    script.do("OFF").load("paused", 0x9000, 16).unload(0x9000).do("ON")
    script.load("brief", 0x5000, 16).unload(0x5000)
    script.load("D", 0x3000, 16).sample(0x3000, 70).do("OFF").load("after", 0x9000, 16)
    played = script.do("DUMP").play(tmp_path)

    assert played.export("--format", "perf-map").splitlines() == [
        "0 8 zero", "1000 40 A#0", "1040 40 B%90", "1080 80 A#1", "3000 10 D%70", "5000 10 brief"]
    assert played.export("--format", "perf-map", "--join").splitlines() == [
        "0 8 zero", "1000 40 A", "1040 40 A+B", "1080 80 A~1", "3000 10 C+D", "5000 10 brief"]


def test_a_gap_of_a_page_starts_a_section(tmp_path):
    script = Script().do("ON").load("a", 0, 1).load("b", 4096, 1).load("c", 8193, 1).sample(0)
    script.do("DUMP").play(tmp_path).export("--format", "jit-elf", "-o", tmp_path / "jit.elf")
    symbols = run(CROSS + "objdump", "-t", tmp_path / "jit.elf").stdout
    assert re.findall(r"(\w+) g +F (\S+)\s+\w+ (\w)", symbols) == [
        ("00000000", ".text.0", "a"), ("00001000", ".text.0", "b"), ("00002001", ".text.2", "c")]


def test_without_generated_code_there_is_no_file(tmp_path):
    played = Script().do("ON").sample(0x100100).do("DUMP").play(tmp_path)
    said = pcsamp("export", "--format", "jit-elf", "-o", tmp_path / "jit.elf", played.program,
                  played.log, status=1)
    assert "PCsamp_code_load" in said.stderr
    assert not (tmp_path / "jit.elf").exists()
