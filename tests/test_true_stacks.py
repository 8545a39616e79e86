"""Stacks and tasks from outside, on programs that know their own."""
import os

import pytest

from harness import CROSS, compile_program, pcsamp, report, run, shares
from machines import link_bare
from random_kernels import SWITCHES, RandomKernel
from walkers import SOURCES, build_walkers, folded, record

SEEDS = int(os.environ.get("STACK_SEEDS", len(SWITCHES)))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_random_kernel_has_its_true_stacks_and_tasks(seed, tmp_path):
    truth, capture = RandomKernel(seed), tmp_path / "capture"
    kernel = truth.build(tmp_path)
    pcsamp("record", "--timeout", 60, "--exact", "-o", capture, kernel)
    stacks = folded(kernel, capture)
    assert truth.faults_of(stacks) == {}
    assert sum(";timer" in stack for stack in stacks) > 20

    tasks = [row["name"] for row in report(kernel, capture, "--by", "task")["rows"]]
    threads = [task for task in tasks if not task.startswith(("_start #", "other_stack_trap #"))]
    assert sorted(task.partition(" #")[0] for task in threads) == truth.tasks
    for task in threads:
        roots = {stack.partition(";")[0] for stack in folded(kernel, capture, "--task", task)}
        assert roots - {"[unknown callers]"} == {task.partition(" #")[0]}


@pytest.mark.parametrize("flags, mode", [
    ([], ["--rate", 50000, "--fixed-period"]), (["-DTANGLE"], ["--exact"]),
    (["-mindirect-branch=thunk", "-fcf-protection=none"], ["--exact"])])
def test_totals_survive_tail_calls_and_recursion(flags, mode, tmp_path):
    program = compile_program(tmp_path, "-O2", *flags, SOURCES / "totals.c")
    capture = tmp_path / "capture"
    pcsamp("record", "--timeout", 60, "-o", capture, *mode, program)
    totals = shares(report(program, capture), "total_percent")
    truth = {"jumps_first": 40, "jumps_last": 50, "deep_phase": 20, "visit": 30}
    assert {name: 100 * totals[name] / totals["heavy"] for name in truth} == pytest.approx(
        truth, abs=0.2)
    assert totals["main"] > 99.9

    stacks = folded(program, capture)
    assert any(stack.endswith(";main;jumps_first;jumps_last;heavy") for stack in stacks)
    assert any("[recursion]" in stack for stack in stacks) == ("-DTANGLE" in flags)


@pytest.mark.parametrize("below, code", [
    (0, "mov %esi, %esp; jmp main"), (1000, "mov %esi, %esp; jmp main"),
    (1000, "mov %esi, %esp; jmp .Lagain"), (0, "mov %esi, %esp; sti; jmp .Lagain"),
    (1000, "lea (%esi), %esp; jmp .Lagain"), (1000, "mov %ebp, %esp; jmp *%edi"),
    (0, "pop %eax; pop %eax; jmp 1f; 1: xor %eax, %eax; jz .Lagain")])
def test_a_jump_back_into_a_caller_ends_the_calls_inside_it(below, code, tmp_path):
    kernel = link_bare(tmp_path / "k.elf", SOURCES / "jumps_back.S", f"-DJUMP_BACK={code}",
                       f"-DBELOW={below}", address="100000")
    pcsamp("record", "--timeout", 60, "--exact", "-o", tmp_path / "capture", kernel)
    assert set(folded(kernel, tmp_path / "capture")) == {
        "_start", "_start;main", "_start;main;work", "_start;main;outer",
        *(f"_start;main;outer;{name}" for name in ("first", "second", "third"))}


def test_a_function_that_jumps_stays_though_its_file_is_given_only_later(tmp_path):
    kernel = build_walkers(tmp_path, "x86-64", "-DWALKS=50", "-O2")
    pcsamp("record", "--timeout", 60, "--exact", "-o", tmp_path / "c", kernel)
    stacks = folded(kernel, tmp_path / "c", "--elf", tmp_path / "user")
    lingering = [stack for stack in stacks if stack.endswith("linger")]
    assert lingering and all(";walk;first_" in stack for stack in lingering)


@pytest.mark.parametrize("style", ["i386", "i386, copied frames"])
def test_each_process_is_a_task_named_by_its_program(style, tmp_path):
    kernel = build_walkers(tmp_path, style, "-DWALKS=100")
    record(kernel, tmp_path / "c", "--exact")
    tasks = shares(report(kernel, tmp_path / "c", "--user", "--by", "task"))
    programs = sorted(task.partition(" #")[0] for task in tasks)
    assert programs == ["primes.elf", "primes.elf", "sort.elf", "sort.elf"]
    assert list(tasks.values()) == pytest.approx(4 * [25], abs=4)


def test_a_kernel_that_changes_the_base_of_its_stack_inside_a_call(tmp_path):
    (tmp_path / "k.S").write_text(""".long 0x1badb002, 0, -0x1badb002
        .globl _start, flatten, work
        _start: lgdt gdtr; mov $24, %ax; mov %ax, %ss; mov $0x200000, %esp
            call flatten; call work; xor %al, %al; out %al, $0xf4; hlt
        flatten: call work; pop %edx; mov $16, %ax; mov %ax, %ss; push %edx; ret
        work: ret
        gdt: .quad 0, 0x00cf9a000000ffff, 0x00cf93000000ffff, 0x00cf93100000ffff
        gdtr: .word 31; .long gdt""")
    kernel = link_bare(tmp_path / "k.elf", tmp_path / "k.S", address="100000")
    pcsamp("record", "--timeout", 60, "--exact", "-o", tmp_path / "c", kernel)
    assert set(folded(kernel, tmp_path / "c")) == {
        "_start", "_start;flatten", "_start;flatten;work", "_start;work"}


def test_jumps_between_the_sections_of_a_function_are_no_calls(tmp_path):
    (tmp_path / "p.c").write_text("""volatile int sink, rounds = 30;
        __attribute__((noinline)) void helper(int n) { for (int i = 0; i < n; i++) sink++; }
        int main(void) { for (int i = 0; i < 100; i++) helper(rounds); }""")
    run("clang", "--target=i386-elf", "-O2", "-g", "-ffunction-sections",
        "-fbasic-block-sections=all", "-c", "p.c", cwd=tmp_path)
    program, capture = compile_program(tmp_path, tmp_path / "p.o"), tmp_path / "capture"
    assert "helper.__part." in run(CROSS + "nm", program).stdout
    pcsamp("record", "--timeout", 60, "--exact", "-o", capture, program)
    assert [row["calls"] for row in report(program, capture)["rows"]
            if row["name"].startswith("helper")] == [100]
