"""Captures as the target writes them, and what later releases owe to earlier ones."""
import gzip
import re

import pytest
from harness import PROGRAMS, ROOT, compile_program, pcsamp, report, shares
from pytest import approx
from sampling import Run


def test_pctests_capture_takes_at_most_3_bytes_a_sample(tmp_path):
    program = compile_program(tmp_path, ROOT / "pctest.c", "-DPCsamp_histogram=PCsamp_dump")
    log = pcsamp("run", "--timeout", 100, program, text=False).stdout
    (tmp_path / "log").write_bytes(log)
    account = report(program, tmp_path / "log")["account"]
    assert account["kept"] == 10000 == account["taken"] - account["overwritten"]
    assert account["complete"] and account["lost"] == 0
    assert len(log) <= 3 * 10000
    assert all(re.fullmatch(rb"[ -~]{1,160}", line) for line in log.splitlines())


@pytest.mark.parametrize("config, kept", [
    ({"rate": 50000}, 10000),
    ({"rate": 50000, "depth": 2}, None),
    ({"rate": 50000, "buffer": "(void*)0x200001", "buffer_size": 4100}, None),
    ({"rate": 50000, "stream": 1}, None),
])
def test_a_reset_after_an_overflow_starts_afresh(tmp_path, config, kept):
    boot = Run(tmp_path, "refill.c", config=config)
    for number, name, seconds in (1, "first_filling", 0.3), (2, "second_filling", 0.25):
        result = boot.report("--capture", number)
        account = result["account"]
        assert shares(result)[name] > 99
        assert account["duration"] * (1 - account["overhead"] / 100) == approx(seconds, rel=0.02)
        assert account["taken"] == approx(50000 * account["duration"], rel=0.1)
        assert account["taken"] == account["kept"] + account["overwritten"]
        assert (account["overwritten"] == 0) == ("stream" in config)
        assert kept in (None, account["kept"])


def check_every_call(program, log):
    result = report(program, log)
    assert result["account"]["complete"] and result["account"]["lost"] == 0
    assert result["account"]["kept"] == result["account"]["taken"] > 50
    hottest = {name.removesuffix("()") for name in list(shares(result))[:2]}
    assert hottest == {"work", "generated loop"}
    assert set(shares(report(program, log, "--by", "mark"))) == {"plain work", "moving code"}
    assert "worker" in next(iter(shares(report(program, log, "--by", "task"))))
    assert any("loop.src:7" in name for name in shares(report(program, log, "--by", "line")))
    return result


@pytest.mark.parametrize("language", [["-ansi", "-pedantic"], ["-x", "c++"]])
def test_a_program_that_uses_every_public_call_still_works(tmp_path, language):
    program = compile_program(tmp_path, "-Wall", "-Werror", *language,
                              PROGRAMS / "sampler/every_call.c")
    (tmp_path / "log").write_text(pcsamp("run", "--timeout", 100, program).stdout)
    check_every_call(program, tmp_path / "log")


def test_a_capture_of_format_version_1_still_opens_whole(tmp_path):
    program = tmp_path / "version-1.lnx"
    program.write_bytes(gzip.decompress((ROOT / "tests/captures/version-1.lnx.gz").read_bytes()))
    result = check_every_call(program, ROOT / "tests/captures/version-1.log")
    assert [(row["name"], row["self"]) for row in result["rows"][:2]] == [
        ("work", 48), ("generated loop", 36)]
    assert next(row["total"] for row in result["rows"] if row["name"] == "main") == 83
    histogram = report(program, ROOT / "tests/captures/version-1.log", "--capture", "first")
    assert histogram["samples"] == 84
