"""What every test uses: the paths, and ways to run pcsamp and other programs with a timeout."""
import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
RUNTIME = BUILD / "lib/pcsampler"
PROGRAMS = ROOT / "tests/programs"
CROSS = os.environ.get("CROSS", "i686-linux-gnu-")
# Tests drive the build that has ASan and UBSan in it, unless told otherwise.
PCSAMP = Path(os.environ.get("PCSAMP", BUILD / "bin/pcsamp-sanitized"))
SANITIZER_STATUS = 99
WAIT_SECONDS = 100  # for a process that runs beside the test

os.environ["ASAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}:detect_leaks=0"
os.environ["UBSAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}:print_stacktrace=1"
os.environ["BROWSER"] = "true"  # `pcsamp view` opens no window


def run(*command, status=0, timeout=120, **options):
    """Runs a program to its end, and checks its exit status unless that is None."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    if options.setdefault("text", True):
        options.setdefault("errors", "replace")
    result = subprocess.run([str(word) for word in command], capture_output=True,
                            timeout=timeout, **options)
    said = f"{command}\nexited {result.returncode}\n{result.stdout[-2000:]}\n{result.stderr}"
    assert result.returncode != SANITIZER_STATUS, said
    assert status is None or result.returncode == status, said
    return result


def pcsamp(*arguments, **options):
    return run(PCSAMP, *arguments, **options)


def compile_program(folder, *arguments, name="program.lnx"):
    """Builds an SAPC program with `pcsamp cc`, and returns its path."""
    pcsamp("cc", *arguments, "-o", folder / name)
    return folder / name


def report(program, capture, *options):
    return json.loads(pcsamp("report", "--format", "json", *options, program, capture).stdout)


def shares(profile, column="self_percent"):
    return {row["name"]: row[column] for row in profile["rows"]}


def wait_until(condition):
    deadline = time.monotonic() + WAIT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
