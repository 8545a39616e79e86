"""Windows are named by their sources, and their remaps are counted and timed."""
import re

import pytest

from harness import PCSAMP, PROGRAMS, ROOT, compile_program, pcsamp, report, run
from moving import UNCERTAIN, Script, count_uncertain

WINDOW = 0x600000
INSTRUCTION_SECONDS = 8e-9  # on the instruction clock


def remap(script, window, size, source):
    return script.do("BEGIN").do("END", window, size, source)


def remap_rows(profile):
    return {row["name"]: row for row in profile["rows"]}


def test_overlays_copies_and_pages_are_named_with_their_lines(tmp_path):
    source = PROGRAMS / "moving/overlays.c"
    program = compile_program(tmp_path, "-O2", "-fno-omit-frame-pointer", source,
                              "-T", PROGRAMS / "moving/overlays.ld")
    pcsamp("record", "--rate", 20000, "-o", tmp_path / "capture", program)
    rows = report(program, tmp_path / "capture", "--by", "line")["rows"][:4]

    for row, name, share in zip(rows, ["paged", "copied", "blue", "red"], [40, 30, 20, 10]):
        assert row["function"] == name
        assert f"{name}'s line" in source.read_text().splitlines()[row["line"] - 1]
        assert row["self_percent"] == pytest.approx(share, abs=3)


def test_a_caller_whose_overlay_was_switched_out_is_not_named_after_the_new_one(tmp_path):
    program = compile_program(tmp_path, "-O0", PROGRAMS / "moving/overlay_calls.c",
                              "-T", PROGRAMS / "moving/overlays.ld")
    pcsamp("record", "-o", tmp_path / "capture", program)
    folded = pcsamp("export", "--format", "folded", program, tmp_path / "capture").stdout
    assert ";main;blue+red;manager;blue " in folded
    assert ";blue;manager" not in folded


def test_callers_that_take_turns_at_one_address_keep_their_names(tmp_path):
    program = compile_program(tmp_path, "-O0", PROGRAMS / "moving/one_return_address.c")
    pcsamp("record", "--clock", "nmi", "-o", tmp_path / "capture", program)
    folded = pcsamp("export", "--format", "folded", program, tmp_path / "capture").stdout
    assert set(re.findall(r"(\w+);spin ", folded)) == {"first", "second", "red", "blue"}


def test_the_latest_window_holds_and_a_remap_under_way_leaves_both_candidates(tmp_path):
    script = remap(Script(), WINDOW, 8, "(unsigned)puts + 0").do("ON").do("SAMPLE", WINDOW, 1)
    script.do("BEGIN").do("SAMPLE", WINDOW + 1, 1).do("SAMPLE", 0x100100, 1)
    script.do("END", WINDOW, 8, "(unsigned)putchar + 0").do("SAMPLE", WINDOW + 2, 1)
    remap(script, WINDOW + 4, 2, "(unsigned)printf + 0")
    script.do("SAMPLE", WINDOW + 3, 1).do("SAMPLE", WINDOW + 4, 1).do("SAMPLE", WINDOW + 6, 1)
    remap(script, WINDOW, 8, 0).do("SAMPLE", WINDOW + 7, 1)
    played = script.do("DUMP").play(tmp_path)

    truth = {0x100100: "sapc_start", WINDOW: "puts", WINDOW + 1: "puts+putchar",
             WINDOW + 2: "putchar", WINDOW + 3: "putchar", WINDOW + 4: "printf",
             WINDOW + 6: "putchar", WINDOW + 7: UNCERTAIN}
    assert played.names() == truth
    # The samples are in the middle, and every table is on both sides of them.
    lines = len(played.log.read_text().splitlines())
    assert played.without_lines(lambda line: line >= lines - 9).names() == truth
    names = played.without_lines(lambda line: 3 <= line < 7 or line >= lines - 9).names()
    assert count_uncertain(names, truth) > 1


def test_full_tables_keep_the_count_exact_and_the_names_right(tmp_path):
    script, truth = Script().do("ON"), {}
    for number in range(1100):
        name = ["puts", "putchar"][number % 2]
        remap(script, WINDOW + 2 * number, 2, f"(unsigned){name} + 0")
        script.do("SAMPLE", WINDOW + 2 * number, 1).do("SAMPLE", WINDOW + number // 2 * 2 + 1, 1)
        truth[WINDOW + 2 * number] = truth[WINDOW + 2 * number + 1] = name
    played = script.do("DUMP").play(tmp_path)

    assert 0 < count_uncertain(played.names(), truth) < 1000
    profile = played.report("--by", "remap")
    assert remap_rows(profile)["all"]["count"] == 1100
    assert remap_rows(profile)["[others: table full]"]["count"] == 1100 - 1021
    assert "windows-full" in profile["warning_ids"]


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("timed")
    return compile_program(folder, "-O2", PROGRAMS / "moving/remap_cost.c")


def test_times_leave_out_the_measuring_and_the_ticks(tmp_path, timed):
    pcsamp("record", "--rate", 20000, "-o", tmp_path / "capture", timed)
    profile = report(timed, tmp_path / "capture", "--by", "remap")
    rows = remap_rows(profile)

    assert rows["all"]["percent"] == pytest.approx(50, abs=1)
    assert any("8000 remaps took 50%" in text for text in profile["warnings"])
    for names, instructions in [(["quick", "0x00300000"], 101), (["slow", "0x00301000"], 1001)]:
        for row in map(rows.get, names):
            assert row["count"] == 4000
            assert row["mean_seconds"] / INSTRUCTION_SECONDS == pytest.approx(instructions, 0.04)
    filtered = remap_rows(report(timed, tmp_path / "capture", "--by", "remap", "--task", "slow"))
    assert list(filtered) == ["all", "0x00301000", "slow"]
    in_range = pcsamp("report", "--by", "remap", "--to", 0.01, timed, tmp_path / "capture")
    assert "only --task applies to remaps" in in_range.stdout


def test_without_a_tsc_the_counts_are_exact_and_the_times_unknown(tmp_path, timed):
    (tmp_path / "log").write_text(pcsamp("run", timed, "--", "-cpu", "486").stdout)
    everything = remap_rows(report(timed, tmp_path / "log", "--by", "remap"))["all"]
    assert (everything["count"], everything["total_seconds"]) == (8000, None)


def test_each_scheme_of_the_queens_finds_all_solutions(tmp_path, monkeypatch):
    monkeypatch.setenv("PCSAMP", str(PCSAMP))
    table = run(ROOT / "examples/queens/compare", tmp_path).stdout
    shared, fixed, each = [[int(number) for number in row]
                           for row in re.findall(r"[a-z] +(\d+) +(\d+) +(\d+) ", table)]

    assert shared[0] == fixed[0] == each[0] == 92
    assert shared[1] == 1 and 8 < each[1] <= 16 < fixed[1] <= 48
    assert fixed[1] == fixed[2] < each[2] < shared[2]
    by_task = report(tmp_path / "queens.lnx", tmp_path / "queens.log", "--by", "remap")["rows"]
    assert sum(row["count"] for row in by_task if row["by"] == "task") == each[2]
