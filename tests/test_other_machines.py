"""Second witnesses: Bochs, whose timers are not QEMU's, and a PC with no TSC or APIC."""
import pytest

from harness import BUILD, ROOT, pcsamp, report, shares
from kernels import assert_known_split, bochs, boot, build_kernel, wait_for_text

PCTEST = ROOT / "pctest.lnx"
OLD_PC = ["-M", "isapc", "-cpu", "486"]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    log = tmp_path_factory.mktemp("qemu") / "log"
    log.write_text(pcsamp("run", PCTEST).stdout)
    return dict(list(shares(report(PCTEST, log)).items())[:3])


def assert_same_top_functions(log, expected):
    profile = report(PCTEST, log)
    assert profile["samples"] == 10000
    assert shares(profile) | expected == pytest.approx(shares(profile), abs=4)


def test_the_iso_boots_in_bochs(expected, tmp_path):
    with bochs(tmp_path, BUILD / "pctest.iso") as log:
        wait_for_text(log, "# end")
    assert "# late: 0 of" in log.read_text()
    assert_same_top_functions(log, expected)


def test_the_core_on_a_486(expected, tmp_path):
    boot(PCTEST, tmp_path / "log", "none", *OLD_PC)
    assert_same_top_functions(tmp_path / "log", expected)


def test_the_archive_on_a_486(tmp_path):
    kernel = build_kernel(tmp_path, "scenarios.c")
    boot(kernel, tmp_path / "log", "with_stacks", *OLD_PC)
    profile = report(kernel, tmp_path / "log")
    assert_known_split(profile)
    assert profile["account"]["missed"] is None
