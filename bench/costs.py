"""What sampling costs, by the oracle's counts, and whether the report owns up to it."""
import copy
import time
from dataclasses import replace

from bench import checks, runs
from bench.runs import CLOCKS, RATE, WORKLOADS, Config, Program, Run, Workload

TICKS = 2000
RING_BYTES = 40000
UNWIND_MAGIC = b"unw1"
RTC_RATE = 4096
RATES = [25000, 50000, 100000, 150000, 200000]

DEFAULT = Config(rate=RATE)
FIXED = replace(DEFAULT, fixed_period=1)
STACKS = replace(DEFAULT, depth=128)
# A number stands for `pcsamp record` with that depth.
MODES: dict[str, Config | int] = {
    "pit, fixed period": FIXED,
    "pit": DEFAULT,
    "rtc": Config(rate=RTC_RATE, clock=CLOCKS.index("rtc")),
    "hpet-nmi": replace(DEFAULT, clock=CLOCKS.index("hpet-nmi")),
    "pit-nmi": replace(DEFAULT, clock=CLOCKS.index("pit-nmi")),
    "rtc-nmi": Config(rate=RTC_RATE, clock=CLOCKS.index("rtc-nmi")),
    "pit, stacks": STACKS,
    "pit, streamed to the console": replace(DEFAULT, stream=1),
    "record --depth 0": 0,
    "record, stacks": 128,
}


def run_mode(program: Program, name: str) -> Run:
    mode, workload = MODES[name], WORKLOADS["compressor"]
    if isinstance(mode, int):
        return runs.record(program, workload, TICKS, runs.DEFAULT_SHIFT, depth=mode)
    return runs.run(program, workload, TICKS, mode)


def tick(program: Program, config: Config) -> tuple[float, float]:
    return checks.tick_cost(runs.run(program, WORKLOADS["tiny functions"], TICKS, config, 5))


def tick_at_depth(program: Program, depth: int) -> float:
    run = runs.run(program, Workload("chain", "chain_round", depth), TICKS, STACKS, 4)
    return checks.tick_cost(run)[0]


def frame(program: Program) -> float:
    """What 48 more frames add to a tick, over 48. Both chains end in the same link and page."""
    return (tick_at_depth(program, 60) - tick_at_depth(program, 12)) / 48


def stack_page(program: Program) -> float:
    """120 frames reach into a second page."""
    return tick_at_depth(program, 120) - tick_at_depth(program, 60) - 60 * frame(program)


def without_table(program: Program) -> Program:
    spoilt = copy.copy(program)
    spoilt.path = program.path.with_suffix(".no-table.lnx")
    image = program.path.read_bytes()
    at = image.rindex(UNWIND_MAGIC)
    spoilt.path.write_bytes(image[:at] + bytes(4) + image[at + 4:])
    return spoilt


def loses_no_tick(program: Program, rate: int, is_pcsampler: bool) -> bool:
    """With a fixed period, virtual time tells how many there should be."""
    count = round(runs.PIT_HZ / rate)
    config = replace(FIXED, rate=rate) if is_pcsampler else Config(textbook=count, rate=rate)
    run = runs.run(program, WORKLOADS["compressor"], 10000, config)
    due = run.elapsed() * (1 << run.shift) / 1e9 * runs.PIT_HZ / count
    return run.totals()["ticks"] > due - 2


def highest_rate(program: Program, is_pcsampler: bool) -> int:
    """Of RATES, which end at the highest that PCsamp_configure takes."""
    return next((rate for rate in reversed(RATES) if loses_no_tick(program, rate, is_pcsampler)), 0)


def polling_rate(program: Program) -> float:
    """By the wall clock."""
    start = time.monotonic()
    _, pcs = runs.poll_monitor(program, WORKLOADS["compressor"], 5000)
    return pcs.total() / (time.monotonic() - start)


def core_size() -> tuple[int, int]:
    """The bytes of code and of .bss in pcsampler.c and irq0.s, as built for the SAPC."""
    listing = runs.output_of(runs.CROSS + "size", "-A", "build/core/sapc/pcsampler.o",
                             "build/core/irq0.o", cwd=runs.ROOT)
    rows = [line.split() for line in listing.splitlines() if line.startswith(".")]
    code, bss = (sum(int(size) for name, size, _ in rows if name.startswith(section))
                 for section in (".text", ".bss"))
    return code, bss - RING_BYTES


def account(program: Program, ticks: int) -> dict[str, tuple[float, float]]:
    """The oracle's figure and the report's, in percent."""
    figures = {}
    for name, config in ("fixed", FIXED), ("random", DEFAULT):
        run = runs.run(program, WORKLOADS["masked, 5 periods"], ticks, config, 5)
        said, totals = run.report()["account"], run.totals()
        due = run.elapsed() * (1 << run.shift) / 1e9 * RATE
        figures[f"ticks missed while masked, IRQ0, {name} period"] = (
            100 * (1 - totals["ticks"] / due),
            100 * said["missed"] / (said["missed"] + said["taken"]))
    run = runs.record(program, WORKLOADS["idle"], ticks, runs.DEFAULT_SHIFT, depth=128)
    figures["idle, record"] = (checks.exact_shares(run)[checks.IDLE],
                               checks.reported_shares(run).get(checks.IDLE, 0))
    figures["overhead, record"] = checks.exact_overhead(run), run.report()["account"]["overhead"]
    return figures
