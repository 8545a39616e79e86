"""libpcsampler.a in kernels that are not ours."""
import pytest

from harness import CROSS, RUNTIME, pcsamp, report, run, shares
from kernels import (ARCHIVE, ERRORS, GCC, HPET_MESSAGES, assert_known_split, boot, build_kernel,
                     compile_kernel, link_kernel)

CLANG = ["clang", "--target=i386-elf"]


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    return build_kernel(tmp_path_factory.mktemp("scenarios"), "scenarios.c")


@pytest.fixture(scope="module")
def apic(tmp_path_factory):
    return build_kernel(tmp_path_factory.mktemp("apic"), "apic.c", height=0x80000000,
                        flags=["-O0"])


@pytest.fixture
def log(tmp_path):
    return tmp_path / "com1.log"


def assert_three_calls_work(kernel, log):
    boot(kernel, log)
    profile = report(kernel, log)
    assert_known_split(profile)
    assert profile["account"]["complete"] and abs(profile["samples"] - 2750) < 100
    assert "PCSAMP_ERROR_NO_IDT" in log.read_text()


@pytest.mark.parametrize("compiler, flags", [
    (GCC, []), (GCC, ["-mregparm=3"]), (CLANG, ["-mregparm=3"]), (CLANG, ["-xc++"]),
    ([f"{CROSS}g++", "-m32"], ["-fno-exceptions"])],
    ids=["gcc", "gcc-regparm", "clang-regparm", "clang++", "g++"])
def test_three_calls_are_enough(compiler, flags, tmp_path, log):
    compile_kernel(tmp_path, "base.c", flags=[flag for flag in flags if "regparm" in flag])
    objects = compile_kernel(tmp_path, "three_calls.c", compiler=compiler, flags=flags)
    assert_three_calls_work(link_kernel(tmp_path / "kernel.elf", *objects, ARCHIVE), log)


@pytest.mark.parametrize("compiler, flags", [(GCC, ["-O0"]), (CLANG, ["-O2", "-mregparm=3"])],
                         ids=["gcc-O0", "clang-regparm"])
def test_the_sources_can_be_copied_in(compiler, flags, tmp_path, log):
    run("cp", *(RUNTIME / "src").iterdir(), tmp_path)
    copied = sorted(tmp_path.glob("*.[cs]"))
    objects = compile_kernel(tmp_path, "base.c", "three_calls.c", *copied, compiler=compiler,
                             flags=[*flags, "-march=i386"])
    assert_three_calls_work(link_kernel(tmp_path / "kernel.elf", *objects), log)


def test_the_archive_needs_nothing_and_keeps_to_its_own_names(tmp_path):
    run(f"{CROSS}ld", "-m", "elf_i386", "-r", "--whole-archive", ARCHIVE, "-o", tmp_path / "all.o")
    symbols = [line.split()[:2] for line in
               run(f"{CROSS}nm", "-gP", tmp_path / "all.o").stdout.splitlines()]
    assert ["PCsamp_on", "T"] in symbols
    assert [name for name, kind in symbols if kind == "U"] == []
    assert [name for name, kind in symbols
            if kind not in "wv" and not name.startswith(("PCsamp_", "pcsamp_", "op_"))] == []


def test_the_kernel_keeps_its_own_tick(scenarios, log):
    shown = boot(scenarios, log, "own_tick")
    assert abs(shown["during"] - shown["before"]) < 30
    assert abs(shown["after"] - shown["before"]) < 10
    assert shown["mask"] == 0xfe
    assert abs(report(scenarios, log)["samples"] - 5500) < 200


def test_another_vector_base(scenarios, log):
    assert 50 <= boot(scenarios, log, "other_vectors")["ticks"] <= 60
    assert_known_split(report(scenarios, log))


@pytest.mark.parametrize("scenario", ["own_handler", "own_handler_unconfigured"])
def test_the_kernel_can_take_samples_itself(scenario, scenarios, log):
    boot(scenarios, log, scenario)
    profile = report(scenarios, log)
    assert 99 <= profile["samples"] <= 102
    assert set(shares(profile)) & {"hot", "cool"}
    if scenario == "own_handler":
        assert profile["account"]["clock"] == "external"
        assert "Clock    external, rate " in pcsamp("report", scenarios, log).stdout
        assert shares(profile, "total_percent")["kernel_main"] == 100


def test_stacks_by_frame_pointer_and_by_table(tmp_path, log):
    def work_share(kernel):
        boot(kernel, log, "with_stacks")
        return shares(report(kernel, log), "total_percent").get("work", 0)

    assert work_share(build_kernel(tmp_path, "scenarios.c", flags=["-O0"])) > 99

    kernel = build_kernel(tmp_path, "scenarios.c", flags=["-O2", "-fomit-frame-pointer"])
    assert work_share(kernel) < 1
    objects = sorted(tmp_path.glob("*.o"))
    pcsamp("unwind-table", kernel, "-o", tmp_path / "table.o")
    assert work_share(link_kernel(kernel, *objects, ARCHIVE, tmp_path / "table.o")) > 99


def test_a_dump_from_a_panic_handler(scenarios, log):
    boot(scenarios, log, "crash", status=2)
    profile = report(scenarios, log)
    assert profile["account"]["complete"]
    assert_known_split(profile)


def test_a_kernel_that_runs_elsewhere_than_it_was_linked_for(tmp_path, log):
    objects = compile_kernel(tmp_path, "base.c", "three_calls.c")
    linked = link_kernel(tmp_path / "linked.elf", *objects, ARCHIVE)
    boot(link_kernel(tmp_path / "relocated.elf", *objects, ARCHIVE, load=0x340000), log)
    assert_known_split(report(f"{linked}@0x240000", log))
    assert "another build" in pcsamp("report", linked, log, status=1).stderr


@pytest.mark.parametrize("scenario, options, error", [
    ("no_idt", [], "NO_IDT"),
    ("short_idt", [], "NO_IDT"),
    ("small_buffer", [], "BUFFER"),
    ("absent_uart", [], "NO_UART"),
    ("absent_clock", ["-M", "isapc", "-cpu", "486"], "NO_CLOCK"),
    ("slow_rate", [], "RATE"),
    ("cpus_on_pit", [], "CPUS")])
def test_what_cannot_work_is_named_and_harmless(scenario, options, error, scenarios, log):
    shown = boot(scenarios, log, scenario, *options)
    assert shown["configure"] == ERRORS[error]
    if "on" in shown:
        assert shown["on"] == ERRORS[error]
        assert error in pcsamp("report", scenarios, log, status=None).stderr


@pytest.mark.parametrize("scenario, error", [
    ("pit", "DEAD_CLOCK"), ("unconfigured", "DEAD_CLOCK"), ("unmapped", "UNMAPPED")])
def test_a_clock_that_cannot_reach_the_cpu_is_named(scenario, error, apic, log):
    shown = boot(apic, log, scenario)
    assert shown.get("configure", shown["on"]) == ERRORS[error]
    assert shown["ticks"] >= 40
    assert "DEAD_CLOCK" in pcsamp("report", apic, log, status=None).stderr


@pytest.mark.parametrize("options", [HPET_MESSAGES, [], ["-M", "q35"], ["-M", "hpet=off"]],
                         ids=["hpet-messages", "plain", "q35", "no-hpet"])
def test_time_in_spinlocks_is_seen_with_the_pic_masked(options, apic, log):
    boot(apic, log, "none", *options)
    profile = report(apic, log)
    assert profile["account"]["clock"].endswith("nmi")
    assert_known_split(profile)
    assert abs(shares(profile, "total_percent")["hold_spinlock"] - 75) < 3


def test_on_and_off_from_different_cpus_leave_the_kernel_no_nmi(apic, log):
    assert boot(apic, log, "wander", "-smp", "2", *HPET_MESSAGES)["on"] == 0


def test_a_cpu_that_is_not_sampled_does_not_name_the_task(apic, log):
    boot(apic, log, "uncounted", "-smp", "2", *HPET_MESSAGES)
    assert set(shares(report(apic, log, "--by", "task"))) <= {"boot", "init"}


def test_record_chooses_its_clock_once_the_kernel_is_ready(apic, log):
    pcsamp("record", "-o", log, apic, "--", "-append", "unconfigured")
    assert_known_split(report(apic, log))


@pytest.mark.parametrize("scenario, options, timing", [
    ("none", HPET_MESSAGES, {}), ("stream", HPET_MESSAGES, {}), ("none", [], {"clock": []})],
    ids=["instruction-clock", "streamed", "plain-qemu"])
def test_four_cpus(scenario, options, timing, apic, log):
    assert boot(apic, log, scenario, "-smp", "4", *options, **timing)["on"] == 0
    for cpu, task in enumerate(["init", "sh", "cat", "grep"]):
        profile = report(apic, log, "--cpu", cpu, "--by", "task")
        assert task in shares(profile)
        assert not set(shares(profile)) & ({"init", "sh", "cat", "grep"} - {task})
    profile = report(apic, log)
    account = profile["account"]
    assert account["taken"] == account["kept"] + account["overwritten"] and account["complete"]
    assert shares(profile)["hot"] > shares(profile)["cool"]
