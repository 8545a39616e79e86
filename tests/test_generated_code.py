"""Each sample in generated code is named by what was there at that moment, or called uncertain."""
import random

import pytest

from harness import ROOT, compile_program, pcsamp, report
from moving import NO_CODE, UNCERTAIN, Script, count_uncertain

SMALL_JOURNAL = 16384
# Address 0, a page boundary, both sides of 2 GiB, and the top of memory.
REGIONS = [0, 0x500800, 0x7FFFF000, 0xFFFFC000]
REGION_BYTES = 0x4000
FREE = 0x600000


def add_history(script, seed, events):
    """Loads that overlap in every way, unloads that hit and miss, and samples in and around."""
    chance, earlier = random.Random(seed), len(script.loads)
    for _ in range(events):
        region = chance.choice(REGIONS)
        start = region + 0x100 * chance.randrange(REGION_BYTES // 0x100)
        if chance.random() < 0.65 or len(script.loads) == earlier:
            size = chance.choice([0x100, 0x400, chance.randint(1, 0x2000)])
            script.load(f"m{len(script.loads)}", start, min(size, region + REGION_BYTES - start))
        else:
            recent = chance.choice(script.loads[earlier:][-8:])["range"]
            script.unload(recent.start if chance.random() < 0.9 else start)
        edges = chance.choice(script.loads[earlier:][-8:])["range"]
        for address in (chance.choice([edges.start - 1, edges.start, edges[-1], edges.stop]),
                        chance.choice(edges), region + chance.randrange(REGION_BYTES)):
            if address % 2**32 not in script.truth:
                script.sample(address % 2**32)
    return script


def assert_live_code_is_named(names, truth):
    """A summary can leave in doubt whether an overwritten method was unloaded, and no more."""
    assert count_uncertain(names, truth) < len(names) / 4
    named = [truth[address] for address, name in names.items() if UNCERTAIN in name]
    assert named.count(NO_CODE) >= len(named) - 2


def history(seed, events):
    return add_history(Script().do("ON"), seed, events).do("OFF").do("DUMP")


@pytest.mark.parametrize("seed, stream", [(1, 0), (2, 0), (3, 1)])
def test_random_histories_agree_with_brute_force_on_every_sample(tmp_path, seed, stream):
    script = history(seed, 1000)
    run = script.play(tmp_path, f"-DSTREAM={stream}")
    assert not run.failed
    assert run.names() == script.truth
    assert 0.1 < list(script.truth.values()).count(NO_CODE) / len(script.truth) < 0.9


@pytest.mark.parametrize("stream", [0, 1])
def test_lost_lines_never_give_a_wrong_name(tmp_path, stream):
    script = history(4, 600)
    run = script.play(tmp_path, f"-DSTREAM={stream}", journal=SMALL_JOURNAL if stream else None)
    lines = len(run.log.read_text().splitlines())
    chance = random.Random(5)

    def uncertain_share(is_lost):
        names = run.without_lines(is_lost).names()
        return count_uncertain(names, script.truth) / len(names)

    # The event after a lost one tells its range, so only that is in doubt.
    assert 0 < uncertain_share(lambda line: line % 25 == 7) < 0.1
    assert uncertain_share(lambda line: 100 <= line < 140) > 0
    assert uncertain_share(lambda line: chance.random() < 0.3) > 0
    uncertain_share(lambda line: line > 0.9 * lines)


def test_a_doubt_names_the_candidate_and_spares_the_program(tmp_path):
    script = Script().do("ON").load("first", FREE, 16)
    for number in range(1, 30):
        script.load(f"later{number}", FREE + 16 * number, 16)
    script.sample(FREE).sample(FREE + 16 * 29).sample(0x100100)
    names = script.do("DUMP").play(tmp_path).without_lines(lambda line: 10 <= line < 20).names()
    assert names == {FREE: f"first+{UNCERTAIN}", FREE + 16 * 29: "later29", 0x100100: "sapc_start"}


def test_a_ring_that_wraps_lets_the_journal_be_reused_for_ever(tmp_path):
    script = Script().load("ancient", FREE, 0x100).load("hole", FREE + 16, 16).unload(FREE + 16)
    add_history(script.do("ON"), 6, 2500).sample(FREE).sample(FREE + 16).do("DUMP")
    run = script.play(tmp_path, "-DBUFFER_BYTES=4096", journal=2 * SMALL_JOURNAL)
    names = run.names()
    assert not run.failed
    assert 150 < len(names) < 250
    assert names[FREE] == "ancient" and names[FREE + 16] == NO_CODE
    assert_live_code_is_named(names, script.truth)


@pytest.mark.parametrize("stream", [0, 1])
def test_the_capture_after_a_reset_stands_on_its_own(tmp_path, stream):
    script = add_history(Script().do("ON"), 7, 200).do("DUMP").do("RESET")
    earlier = dict(script.truth)
    add_history(script, 8, 30).do("DUMP")
    run = script.play(tmp_path, f"-DSTREAM={stream}")
    assert run.names("--capture", "first") == earlier
    names = run.names()
    assert names.keys() == script.truth.keys() - earlier.keys()
    assert_live_code_is_named(names, script.truth)


def test_a_stream_takes_more_live_methods_than_the_target_can_hold(tmp_path):
    script = Script().do("ON")
    for number in range(6000):
        script.load(f"m{number}", FREE + 32 * number, 16)
    for number in range(0, 6000, 7):
        script.sample(FREE + 32 * number).sample(FREE + 32 * number + 16)
    run = script.do("DUMP").play(tmp_path, "-DSTREAM=1", journal=4 * SMALL_JOURNAL)
    assert not run.failed
    assert run.names() == script.truth


def test_a_full_table_is_an_error_and_a_warning_and_never_a_wrong_name(tmp_path):
    script = Script().do("ON").load("apart", FREE, 16).sample(FREE)
    add_history(script, 9, 1000).sample(FREE + 1).do("DUMP").do("RESET")
    full = len(script.steps)
    script.load("after_reset", FREE + 16, 16).do("SAMPLE", FREE + 16, 1).do("DUMP")
    run = script.play(tmp_path, journal=SMALL_JOURNAL)

    assert 100 < len(run.failed) and max(run.failed) < full
    warnings = run.report("--capture", "first")["warnings"]
    assert any(f"was full, and {len(run.failed)} calls" in text for text in warnings)
    names = run.names("--capture", "first")
    assert 0 < count_uncertain(names, script.truth) < len(names) - 500
    assert run.names() == {FREE + 16: "after_reset"}


def test_a_method_too_large_for_its_bytes_keeps_its_name(tmp_path):
    script = Script().do("ON").load("huge", 0x200000, 0x100000, action="LOAD").sample(0x2FFFFF)
    run = script.load("small", FREE, 1).sample(FREE).do("DUMP").play(tmp_path, journal=65536)
    assert run.failed == [1]
    assert run.names() == script.truth


def test_the_jit_example_computes_its_sums_and_gets_their_shares(tmp_path):
    program = compile_program(tmp_path, "-O2", *(ROOT / "examples/jit").glob("*.c"))
    capture = tmp_path / "capture"
    printed = pcsamp("record", "-o", capture, program).stdout.splitlines()[1:7]
    rows = {row["name"]: row for row in report(program, capture)["rows"]}
    generated = sum(rows[line.split()[0]]["self"] for line in printed)

    for name, share, compiled, total, terms, formula in (line.split(None, 5) for line in printed):
        value = eval(f"lambda x: {formula}")
        assert int(total) == sum(map(value, range(1, int(terms) + 1))) % 2**32
        assert int(compiled) > 1
        assert 100 * rows[name]["self"] / generated == pytest.approx(float(share[:-1]), abs=2)

    folded = pcsamp("export", "--format", "folded", program, capture).stdout
    assert ";main;run;cubic " in folded
    listing = pcsamp("annotate", program, capture, "cubic").stdout
    assert "imul" in listing and 'JOB("cubic"' in listing
    assert "cubic" in pcsamp("diff", program, capture, program, capture).stdout
