"""examples/kernel: tasks, user mode, and two programs at one address."""
from harness import CROSS, pcsamp, report, run, shares
from kernels import build_example, example_errors


def test_its_shares_are_within_a_point_of_the_truth(tmp_path):
    by_task, by_function, _ = example_errors(tmp_path)
    assert by_task < 1 and by_function < 1


def test_its_dump_splits_by_task_and_by_mode(tmp_path):
    kernel, log = build_example(tmp_path), tmp_path / "kernel.log"
    log.write_text(pcsamp("run", kernel).stdout)
    assert "primes: both counts agree" in log.read_text()
    assert "sort: every batch is in order" in log.read_text()

    programs = {name: tmp_path / f"{name}.elf" for name in ("primes", "sort")}
    starts = {run(f"{CROSS}nm", "-n", path).stdout.split()[0] for path in programs.values()}
    assert len(starts) == 1

    def busiest(*filters):
        named = (f"--elf={name}={path}" for name, path in programs.items())
        return report(kernel, log, *named, *filters)["rows"][0]["name"]

    assert busiest("--task", "primes") == "is_prime"
    assert busiest("--task", "sort", "--user") == "insertion_sort"
    assert busiest("--kernel") == "fill_with_random"
    assert shares(report(kernel, log, "--kernel"), "total_percent")["trap"] > 95


def test_from_outside_only_its_own_tasks_have_ids(tmp_path):
    kernel, capture = build_example(tmp_path), tmp_path / "kernel.pcs"
    pcsamp("record", "--clock", "outside", "--timeout", 60, "-o", capture, kernel)
    assert shares(report(kernel, capture, "--by", "task"), "id") == {
        "primes": 1, "sort": 2, "start #1": None}
    assert list(shares(report(kernel, capture, "--by", "task", "--task", 1))) == ["primes"]
