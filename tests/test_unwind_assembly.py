"""Assembly with no CFI gets exact stacks from its instructions, or else is marked."""
from harness import PROGRAMS, pcsamp, report

SOURCES = [PROGRAMS / "stacks/no_cfi_main.c", PROGRAMS / "stacks/no_cfi.S"]


def record(folder, *flags):
    """The account, and each stack from main on."""
    program, capture = folder / "a.lnx", folder / "a.pcs"
    pcsamp("cc", "-O2", "-fomit-frame-pointer", *flags, *SOURCES, "-o", program)
    pcsamp("record", "--clock", "nmi", "--rate", 40000, "-o", capture, program)
    folded = pcsamp("export", "--format", "folded", program, capture).stdout
    stacks = {line.rsplit(" ", 1)[0] for line in folded.splitlines()}
    return report(program, capture)["account"], stacks


def test_every_instruction_of_each_kind_of_frame_has_its_true_callers(tmp_path):
    account, stacks = record(tmp_path)
    assert account["approximate"] == account["cut"] == account["corrupt"] == 0
    callers = ["pushing", "framed", "passing_arguments;popping", "finding_itself", "branching",
               "trap_common"]
    assert {stack.partition(";main;")[2] for stack in stacks} - {"", "set_intr_gate"} == {
        *callers, *(f"{each};leaf" for each in callers), "passing_arguments", "trap_stub"}
    assert all(";main;" in stack for stack in stacks if stack.endswith("leaf"))


def test_a_routine_that_cannot_be_followed_is_marked(tmp_path):
    account, _ = record(tmp_path, "-DSWITCHING")
    assert 0.03 < account["approximate"] / account["kept"] < 0.2
