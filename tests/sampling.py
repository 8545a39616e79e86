"""Builds and boots the programs of tests/programs/sampler, and reads what they print."""
import re

from harness import PROGRAMS, ROOT, compile_program, pcsamp, report

CORE = [ROOT / "pcsampler.c", ROOT / "irq0.s"]
INSIDE = [f"-I{ROOT}", f"-I{ROOT}/sampler"]  # for programs that look at the ring
CLOCKS = ["PIT", "RTC", "HPET_NMI", "PIT_NMI", "RTC_NMI"]
NMI_CLOCKS = CLOCKS[2:]


class Run:
    """One boot. Keyword arguments become -D options; `config` holds PCsamp_config's fields."""

    def __init__(self, folder, source, *options, config=None, qemu=(), status=0, **defines):
        if config:
            fields = {**config, "clock": "PCSAMP_CLOCK_" + config.get("clock", "DEFAULT")}
            defines["CONFIG"] = ",".join(f".{name}={value}" for name, value in fields.items())
            defines["CONFIGURED"] = 1
        self.program = compile_program(folder, PROGRAMS / "sampler" / source, *INSIDE, *options,
                                       *(f"-D{name}={value}" for name, value in defines.items()))
        self.text = pcsamp("run", "--timeout", 100, self.program, "--", *qemu, status=status).stdout
        self.log = folder / "console.log"
        self.log.write_text(self.text)

    def number(self, label):
        return int(re.search(rf"{label}:? (\d+)", self.text)[1])

    def report(self, *options):
        return report(self.program, self.log, *options)


def pairs(text):
    return [(int(address, 16), int(count))
            for address, count in re.findall(r"^(0x[0-9a-f]{8}) +(\d+)$", text, re.M)]
