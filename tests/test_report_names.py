"""Addresses get the right names, from every kind of program file, or say why they have none."""
import shutil
import struct

import pytest
from captures import USER, Sample, build_of
from harness import CROSS, pcsamp, report, run
from report_fixtures import SOURCES, Linked, column, doubts_build, line_of, linked, warned


def names_at(program, *addresses, options=()):
    result = program.report([Sample(address) for address in addresses], "--by", "address", *options)
    rows = {int(row["name"], 16): row for row in result["rows"]}
    return [rows[address]["function"] for address in addresses]


def addresses_named(program, name):
    rows = (line.split() for line in run(CROSS + "nm", "-n", program.path).stdout.splitlines())
    return [int(row[0], 16) for row in rows if row[-1] == name]


def test_the_edges_of_symbols():
    program = linked()
    at = program.at
    expected = {
        at["sized"]: "sized",
        at["inner_label"]: "sized",
        at["sized"] + 2: "[unknown: no symbol]",
        at["label"] + 5: "label",
        at["last_label"]: "last_label",
        at["last_label"] + 1: "[unknown: outside the program]",
        at["datum"]: "[unknown: in data]",
        at["_ZN5shape4areaEi"]: "shape::area(int)",
        at["_ZN5shape4areaEi.cold"]: "shape::area(int).cold",
        at["walk.part.0"]: "walk.part.0",
        0: "[unknown: outside the program]",
        0x80000000: "[unknown: outside the program]",
        0xffffffff: "[unknown: outside the program]",
    }
    assert names_at(program, *expected) == list(expected.values())


def test_an_unknown_address_says_why():
    result = linked().run("report", [Sample(0x500000), Sample(0x1000, flags=USER)])
    assert "in no section of the program" in result.stdout
    assert "[unknown: user code]: the address is in a user program" in result.stdout


def test_callers_are_looked_up_one_byte_back_and_the_pc_is_not():
    program = linked()
    boundary = program.at["sleeps"]
    result = program.report([Sample(program.at["sized"], (boundary,)), Sample(boundary)])
    assert column(result, "total") == {"sized": 1, "ends_in_call": 1, "sleeps": 1}


def test_only_a_real_halt_is_idle():
    program = linked()
    result = program.report(program.samples(after_halt=3, after_lookalike=1))
    assert column(result) == {"[idle]": 3, "sleeps": 1}
    assert column(result, "total")["sleeps"] == 4
    assert result["account"]["idle"] == 3


@pytest.mark.parametrize("flags", [(), ("-g0",)])
def test_static_namesakes_stay_apart(flags):
    program = linked(*flags)
    first, second = addresses_named(program, "helper")
    both = program.report([Sample(first)] * 2 + [Sample(second)])
    assert column(both) == {"helper (shapes.c)": 2, "helper (other.c)": 1}
    assert column(program.report([Sample(second)])) == {"helper (other.c)": 1}


@pytest.mark.parametrize("flags, compiler", [
    ((), None), (("-gdwarf-2",), None), (("-gz", "-ffunction-sections"), None),
    ((), ("clang", "--target=i386-elf", "-Wno-unused-command-line-argument"))])
def test_inlined_functions_and_lines(flags, compiler):
    program = linked(*flags, **({"compiler": compiler} if compiler else {}))
    samples = program.samples(in_inlined=2, in_alpha=1)
    result = program.report(samples)
    assert column(result) == {"inlined": 2, "alpha": 1}
    assert column(result, "total")["with_inlined"] == 2
    assert column(program.report(samples, "--no-inline")) == {"with_inlined": 2, "alpha": 1}
    lines = program.report(samples, "--by", "line")
    assert column(lines, "total") == {f"shapes.c:{line_of(mark)}": count for mark, count in
                                      [("INLINED", 2), ("CALLING", 2), ("ALPHA", 1)]}
    assert lines["rows"][0]["file"] == str(SOURCES / "shapes.c")


def test_inlined_cpp_functions_have_their_scopes(tmp_path):
    (tmp_path / "box.cpp").write_text("""
        #define INLINE inline __attribute__((always_inline))
        namespace geo {
        template <class T> struct Box { static INLINE void open(T) { asm volatile("a: nop"); } };
        static INLINE void local() { asm volatile("b: nop"); }
        static INLINE void both(int) { asm volatile("c%=: nop" :); }
        }
        void (*volatile pointer)(int) = geo::both;
        int main() { geo::Box<int>::open(1); geo::local(); geo::both(1); }""")
    run(CROSS + "g++", "-m32", "-O2", "-g", "-nostdlib", "-static", "-e", "main", "-o", "box",
        "box.cpp", cwd=tmp_path)
    program = Linked(tmp_path / "box")
    copies = {name: 2 for name in program.at if name[0] == "c"}
    assert column(program.report(program.samples(a=2, b=1, **copies))) == {
        "geo::Box<int>::open(int)": 2, "geo::local()": 1, "geo::both(int)": 4}


@pytest.mark.parametrize("options, encoding", [
    (["-n"], "ascii"), (["-n", "-S", "-l"], "utf-16"), (["-C"], "utf-8-sig")])
def test_a_symbol_list_stands_in_for_the_program(tmp_path, options, encoding):
    program = linked()
    listing = run(CROSS + "nm", *options, program.path).stdout
    (tmp_path / "syms").write_text(listing, encoding=encoding, newline="\r\n")
    samples = program.samples(alpha=3, beta=2, _ZN5shape4areaEi=1, datum=1)
    assert column(report(tmp_path / "syms", program.log(samples))) == {
        "alpha": 3, "beta": 2, "shape::area(int)": 1, "[unknown: outside the program]": 1}


def test_a_stripped_program_needs_its_symbol_list(tmp_path):
    program = linked()
    log = program.log(program.samples(alpha=2))
    run(CROSS + "strip", "-o", tmp_path / "p.lnx", program.path)
    assert "stripped" in pcsamp("report", tmp_path / "p.lnx", log, status=1).stderr
    (tmp_path / "p.syms").write_text(run(CROSS + "nm", "-n", program.path).stdout)
    result = report(tmp_path / "p.lnx", log)
    assert column(result) == {"alpha": 2} and not doubts_build(result)


def aout(entries, text=b"\x90" * 15 + b"\xf4" + b"\x90" * 16):
    names, table = b"", b""
    for name, kind, line, value in entries:
        table += struct.pack("<IBBHI", 4 + len(names), kind, 0, line, value)
        names += name.encode() + b"\0"
    header = struct.pack("<8I", 0x640107, len(text), 0, 0, len(table), 0x100100, 0, 0)
    return header + text + table + struct.pack("<I", 4 + len(names)) + names


def test_aout_symbols_and_lines(tmp_path):
    image = aout([("old.opc", 4, 0, 0x100100), ("gcc2_compiled.", 4, 0, 0x100100),
                  ("old.c", 0x64, 0, 0x100100), ("", 0x44, 7, 0x100100), ("", 0x44, 9, 0x100104),
                  ("_main", 5, 0, 0x100100), ("_delay", 4, 0, 0x100118)])
    (tmp_path / "old.lnx").write_bytes(image)
    log = linked().log("0x00100105 4\n0x00100110 2\n0x0010011f 1\n")
    assert column(report(tmp_path / "old.lnx", log)) == {"main": 4, "[idle]": 2, "delay": 1}
    assert column(report(tmp_path / "old.lnx", log, "--by", "line"))["old.c:9"] == 4
    (tmp_path / "old.lnx").write_bytes(image[:-9])
    assert "cut off" in pcsamp("report", tmp_path / "old.lnx", log, status=1).stderr


def test_programs_at_one_address_are_named_by_task(tmp_path):
    kernel, user = linked(address=0xc0100000), linked()
    for name in ["sh", "l s@1"]:
        shutil.copy(user.path, tmp_path / name)
    samples = [Sample(user.at["alpha"], task=1, flags=USER)] * 3
    samples += [Sample(user.at["beta"] + 0x1000, task=2, flags=USER)] * 2
    samples += [Sample(kernel.at["alpha"], (user.at["main"] + 1,), task=1)]
    text = kernel.capture(samples, labels=[(10, "sh"), (11, "ls")])
    options = ["--elf", f"sh={tmp_path}/sh", "--elf", f"11={tmp_path}/l s@1@0x1000"]
    assert column(kernel.report(text, *options), "total") == {
        "alpha (sh)": 3, "beta": 2, "alpha (shapes.elf)": 1, "main": 1}
    assert warned(kernel.report(text, "--elf", f"cat={user.path}"), "unused-elf", "'cat'")
    assert column(kernel.report(text, "--user")) == {"[unknown: user code]": 5}


def test_one_return_address_is_named_by_each_task(tmp_path):
    kernel, user = linked(address=0xc0100000), linked()
    options = []
    for name in ["sh", "ls"]:
        options += ["--elf", f"{name}={shutil.copy(user.path, tmp_path / name)}"]
    samples = [Sample(kernel.at["alpha"], (user.at["beta"] + 1,), task) for task in (1, 1, 2)]
    text = kernel.capture(samples, labels=[(10, "sh"), (11, "ls")])
    assert column(kernel.report(text, *options), "total") == {
        "alpha": 3, "beta (sh)": 2, "beta (ls)": 1}


def test_a_kernel_at_another_address():
    program = linked()
    moved = [Sample(program.at["beta"] + 0x400000)]
    found = program.report(program.capture(moved, build=build_of(program.path, 0x400000)))
    assert column(found) == {"beta": 1} and not doubts_build(found)
    given = report(f"{program.path}@0x400000", program.log(moved))
    assert column(given) == {"beta": 1} and not doubts_build(given)


def test_another_build_is_refused_unless_forced():
    program, changed = linked(), linked("-DSTEP=4")
    assert program.at == changed.at
    text = program.capture(program.samples(alpha=1))
    assert "another build" in changed.run("report", text, status=1).stderr
    assert warned(changed.report(text, "--force"), "other-build")
    assert not doubts_build(linked("-g0").report(text))


def test_bad_files_are_named_with_the_cause(tmp_path):
    program = linked()
    good, log = program.path, program.log(program.samples(alpha=1))
    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(good.read_bytes()[:3000])
    (tmp_path / "text").write_text("hello\n")
    (tmp_path / "newer").write_text(log.read_text().replace("#pcs1", "#pcs3"))
    for operands, cause in [
            (["missing", log], "No such file"), ([good, "missing"], "No such file"),
            (["empty", log], "empty"), ([good, "empty"], "empty"),
            ([".", log], "directory"), ([good, "."], "directory"),
            ([log, good], "program first"), ([good, good], "program first"),
            (["/bin/sh", log], "stripped"), (["cut", log], "cut off"),
            ([good.with_name("other.o"), log], "object file"),
            (["text", log], "not an i386 program"), ([good, "text"], "no capture"),
            ([good, "newer"], "newer"), ([good, "/dev/zero"], "too long")]:
        result = pcsamp("report", *operands, cwd=tmp_path, status=1)
        assert cause in result.stderr and not result.stdout, operands


def test_user_code_on_two_slow_cpus_is_no_sign_of_a_wrong_program():
    samples = [Sample(0x400000, cpu=cpu, flags=USER) for cpu in (0, 1) for _ in range(50)]
    found = linked().report(linked().capture(samples, seconds=1))
    assert found["account"]["rate"] == pytest.approx(50) and not warned(found, "mostly-unnamed")
