"""What `ld -N` costs under QEMU, and how much of that the loader wins back."""
import os
import resource
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CROSS = os.environ.get("CROSS", "")

# A name, the linker's options and those of `pcsamp run`.
CASES: list[tuple[str, list[str], list[str]]] = [
    ("data in a page of its own", ["-Tbss", "102000"], []),
    ("ld -N, --no-split", [], ["--no-split"]),
    ("ld -N, code run from a copy", [], []),
]


def seconds(*command: str | Path) -> float:
    """Processor time, which a busy host disturbs less than the wall clock."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    print("A delay loop over a global: 20,000,000 turns at -O0, boot included")
    with tempfile.TemporaryDirectory() as folder:
        unit, program = Path(folder, "delay.o"), Path(folder, "delay.lnx")
        seconds(CROSS + "gcc", "-m32", "-fno-pie", "-c", ROOT / "bench/target/delay.c", "-o", unit)
        for name, layout, options in CASES:
            subprocess.run([CROSS + "ld", "-m", "elf_i386", "-N", "-Ttext", "100100", *layout,
                            unit, "-o", program], check=True, stderr=subprocess.DEVNULL)
            taken = seconds(ROOT / "build/bin/pcsamp", "run", *options, program)
            print(f"  {name:30}{taken:6.2f} s")


if __name__ == "__main__":
    main()
