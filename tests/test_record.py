"""pcsamp record: its options, the files that it leaves, and runs that end badly."""
import json
import os
import pty
import resource
import shlex
import shutil
import signal

import pytest

from harness import CROSS, WAIT_SECONDS, compile_program, pcsamp, report, run, wait_until
from machines import (FAULT_STATUS, SOURCES, link_as_lab, qemu_of, read_until, started,
                      type_and_await)

OWN_CALLS = """
#include <pcsampler.h>
#define WORK(name) void name(void) { for (int i = 0; i < 2000000; i++); }
WORK(before) WORK(forgotten) WORK(first) WORK(paused) WORK(second) WORK(after)
int main(void)
{
    before(); PCsamp_on(); MORE forgotten(); PCsamp_reset(); first(); PCsamp_off();
    paused(); PCsamp_on(); second(); PCsamp_off(); after();
}
"""
STUDENTS_SAMPLER = """
typedef struct { int regs[5], pc; } StackLayout;
void PCsamp_on(void) {}
void PCsamp_off(void) {}
void PCsamp_reset(void) {}
"""


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("endings"), SOURCES / "endings.c")


def rows(profile):
    return {row["name"]: row for row in profile["rows"]}


def test_sources_give_an_answer_and_a_command_that_works(tmp_path):
    folder = tmp_path / "a, \"b\" 'c'"
    folder.mkdir()
    shutil.copy(SOURCES / "endings.c", folder / "it's, a.c")
    for name in ("it's, a.lnx", "it's, a.pcs"):
        (folder / name).write_text("mine")
    result = pcsamp("record", "-fomit-frame-pointer", "it's, a.c", cwd=folder, input="r\n",
                    env={**os.environ, "TMPDIR": str(folder)})
    assert result.stdout.startswith("r\nready\n") and "#pcs" not in result.stdout
    assert "work" in result.stdout and "frame pointers" not in result.stderr

    command = next(shlex.split(line) for line in result.stderr.splitlines() if " report " in line)
    assert command == ["pcsamp", "report", "it's, a-2.pcs"]
    profile = json.loads(pcsamp(*command[1:], "--format", "json", cwd=folder).stdout)
    assert profile["account"]["program"] == "it's, a-2.lnx"
    assert profile["account"]["complete"] and profile["account"]["clock"] == "outside"
    assert rows(profile)["main"]["total"] >= rows(profile)["work"]["self"] > 100
    assert (folder / "it's, a.lnx").read_text() == (folder / "it's, a.pcs").read_text() == "mine"
    assert len(list(folder.iterdir())) == 5


def test_runs_at_once_share_a_folder_and_only_the_seed_changes_them(tmp_path):
    (tmp_path / "a.c").write_text("#define MORE" + OWN_CALLS + STUDENTS_SAMPLER)
    with started("record", "a.c", cwd=tmp_path) as first:
        pcsamp("record", "a.c", cwd=tmp_path)
        assert first.wait(WAIT_SECONDS) == 0
    pcsamp("record", "--seed", "7", "a.c", cwd=tmp_path)
    one, two, seeded = ((tmp_path / f"a{name}.pcs").read_bytes() for name in ("", "-2", "-3"))
    assert one == two != seeded
    found = rows(report(tmp_path / "a.lnx", tmp_path / "a.pcs"))
    assert {"first", "second"} <= set(found) and not {"before", "paused", "after"} & set(found)


@pytest.mark.parametrize("more", ["", 'PCsamp_mark("m");'], ids=["core", "archive"])
def test_a_programs_own_calls_are_obeyed(tmp_path, more):
    (tmp_path / "a.c").write_text(OWN_CALLS)
    pcsamp("record", "-DMORE=" + more, "a.c", cwd=tmp_path)
    found = rows(report(tmp_path / "a.lnx", tmp_path / "a.pcs"))
    assert not {"before", "forgotten", "paused", "after"} & set(found)
    for name in ("first", "second"):
        assert found[name]["self_percent"] == pytest.approx(50, abs=6)


def test_the_options_reach_the_sampler(endings, tmp_path):
    pcsamp("record", "--rate", "20000", "--clock", "pit", "--depth", "0", "--fixed-period", endings,
           input="r\n", cwd=tmp_path)
    profile = report(endings, tmp_path / "program.pcs")
    assert profile["account"]["clock"] == "pit"
    assert profile["account"]["rate"] == pytest.approx(20000, rel=0.05)
    assert rows(profile).get("main", {"total": 0})["total"] < rows(profile)["work"]["self"]


@pytest.mark.parametrize("how, status", [("e3", 3), ("p", FAULT_STATUS), ("o", FAULT_STATUS),
                                         ("t", FAULT_STATUS)])
def test_an_exit_or_a_crash_leaves_the_profile(endings, tmp_path, how, status):
    assert "work" in pcsamp("record", endings, input=how + "\n", cwd=tmp_path, status=status).stdout


def test_a_timeout_ends_a_halted_program(endings, tmp_path):
    pcsamp("record", "--timeout", "1", "--rate", "100", endings, input="h\n", cwd=tmp_path,
           status=124)


@pytest.mark.parametrize("victim, how, status", [("pcsamp", signal.SIGINT, 130),
                                                 ("qemu", signal.SIGKILL, 1),
                                                 ("pcsamp", signal.SIGKILL, -9)])
def test_a_run_that_is_cut_off_leaves_the_profile_so_far(endings, tmp_path, victim, how, status):
    capture = tmp_path / "capture"
    with started("record", "--clock", "nmi", "-o", capture, endings,
                 env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        type_and_await(process, b"l")
        wait_until(lambda: capture.stat().st_size > 8000)
        os.kill(qemu_of(process) if victim == "qemu" else process.pid, how)
        assert process.wait(WAIT_SECONDS) == status
    profile = report(endings, capture)
    assert rows(profile)["work"]["self"] > 100 and not profile["account"]["complete"]


def test_a_terminal_shows_progress(endings, tmp_path):
    screen, terminal = pty.openpty()
    with started("record", endings, stderr=terminal, cwd=tmp_path,
                 env={**os.environ, "TERM": "xterm"}) as process:
        read_until(screen, b"recording for")
        process.terminate()
        process.wait(WAIT_SECONDS)


def test_a_full_disk_ends_the_run_and_loses_nothing(endings, tmp_path, tmp_path_factory,
                                                    monkeypatch):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40000, resource.RLIM_INFINITY))

    # QEMU 10 cannot start under such a limit.
    qemu = tmp_path_factory.mktemp("unlimited") / "qemu"
    qemu.write_text('#!/bin/sh\nulimit -f unlimited\nexec qemu-system-i386 "$@"\n')
    qemu.chmod(0o755)
    monkeypatch.setenv("PCSAMP_QEMU", str(qemu))

    said = pcsamp("record", "--clock", "nmi", "-o", "new", endings, input="l\n", cwd=tmp_path,
                  preexec_fn=fill_disk, status=1).stderr
    assert "cannot write new" in said and "work" in rows(report(endings, tmp_path / "new"))

    (tmp_path / "new").write_text("older")
    pcsamp("record", "--clock", "nmi", "-o", "new", endings, input="l\n", cwd=tmp_path,
           preexec_fn=fill_disk, status=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


@pytest.mark.parametrize("options, cause", [
    (["--clock", "pit", "--rate", "1"], "PCSAMP_ERROR_RATE"),
    (["--clock", "hpet-nmi", "--", "-M", "hpet=off"], "PCSAMP_ERROR_NO_CLOCK")])
def test_settings_that_the_sampler_refuses_end_the_run(endings, tmp_path, options, cause):
    assert cause in pcsamp("record", endings, *options, cwd=tmp_path, status=1).stderr


def test_a_run_that_never_starts_leaves_no_capture(endings, tmp_path):
    pcsamp("record", endings, "--", "-nonesuch", cwd=tmp_path, status=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("option", [["--rate", "0"], ["--rate", "fast"], ["--depth", "256"],
                                    ["--clock", "sundial"], ["--device", "x", "--rate", "9"]])
def test_bad_options_exit_2(endings, option):
    pcsamp("record", *option, endings, status=2)


def test_a_stripped_programs_capture_is_kept_and_the_way_to_it_works(tmp_path):
    program = link_as_lab(tmp_path, "endings")
    run(CROSS + "strip", program)
    said = pcsamp("record", program, input="r\n", cwd=tmp_path, status=1).stderr
    command = shlex.split(said.split("`")[1])
    assert "stripped" in said and "0x001" in pcsamp(*command[1:], cwd=tmp_path).stdout
