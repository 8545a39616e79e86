"""Several CPUs take turns on the instruction clock."""
import json

import pytest

from harness import pcsamp, report, shares
from kernels import build_kernel, compile_kernel, link_kernel


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apic")
    objects = compile_kernel(folder, "base.c", "apic.c", "no_sampler.c")
    return link_kernel(folder / "kernel.elf", *objects, height=0x80000000)


def record(kernel, capture, *options, scenario="none", cpus=2, qemu=()):
    pcsamp("record", "--timeout", 100, "-o", capture, *options, kernel, "--", "-append", scenario,
           "-smp", cpus, *qemu)
    return capture


@pytest.mark.parametrize("cpus, qemu", [(2, []), (4, ["-icount", "shift=3"])])
def test_cpus_that_work_for_as_long_get_as_many_instructions(cpus, qemu, kernel, tmp_path):
    capture = record(kernel, tmp_path / "p.pcs", "--exact", cpus=cpus, qemu=qemu)
    assert list(shares(report(kernel, capture, "--by", "cpu")).values()) == pytest.approx(
        [100 / cpus] * cpus, abs=2)


def test_run_has_the_same_clock_unless_it_is_asked_for_threads(kernel):
    machine = ["run", kernel, "--", "-append", "none", "-smp", "cpus=2"]
    assert "wall clock" not in pcsamp(*machine).stderr
    assert "wall clock" in pcsamp(*machine, "-accel", "tcg,thread=multi").stderr


def test_runs_repeat(kernel, tmp_path):
    first, second = (record(kernel, tmp_path / name, scenario="one-pauses").read_text()
                     for name in ("1.pcs", "2.pcs"))
    assert first == second


@pytest.mark.parametrize("scenario, cpus, waiting", [("two-work", 4, "[idle]"),
                                                     ("one-pauses", 2, "wait_for_first_cpu")])
def test_a_cpu_that_waits_weighs_as_much_as_one_at_work(scenario, cpus, waiting, kernel, tmp_path):
    capture = record(kernel, tmp_path / "p.pcs", scenario=scenario, cpus=cpus)
    assert shares(report(kernel, capture))[waiting] == pytest.approx(50, abs=6)


@pytest.mark.parametrize("options", [[], ["--exact"], ["--realtime"]])
def test_cpus_that_never_start_add_no_time(options, tmp_path):
    kernel = build_kernel(tmp_path, "unaware.c")
    capture = record(kernel, tmp_path / "p.pcs", *options, cpus=8)
    change = json.loads(pcsamp("diff", "--format", "json", "--total", capture, capture).stdout)
    assert "on each of" not in pcsamp("report", capture).stdout
    if "--exact" not in options:
        assert max(row["new_seconds"] for row in change["rows"]) == pytest.approx(
            change["new"]["account"]["duration"], rel=0.02)
    pcsamp("diff", "--fail-above", 1, capture, capture, status=int("--realtime" in options))
