"""Each export, opened in the program that it is for, has the counts that `report` gives."""
import json
import os
import pty
import re
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from captures import Sample, build_of, capture
from harness import BUILD, PCSAMP, PROGRAMS, ROOT, compile_program, pcsamp, run
from kernels import build_example
from known_profile import (HOSTILE_TASK, MARKUP, PUNCTUATION, KnownProfile, build_known_profile,
                           build_program)

SVG = "{http://www.w3.org/2000/svg}"
FORMATS = ["folded", "svg", "html", "pprof", "gmon", "speedscope", "callgrind"]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return build_known_profile(tmp_path_factory.mktemp("known"))


def histogram_profile(folder, counts):
    """`counts` maps an address, or a name and an offset, to its samples."""
    program, addresses = build_program(folder)
    path = folder / "histogram.txt"
    path.write_text("".join(sorted(
        f"0x{place if isinstance(place, int) else addresses[place[0]][0] + place[1]:08x} {count}\n"
        for place, count in counts.items())))
    return KnownProfile(program, path)


def without_zeros(counts):
    return {name: count for name, count in counts.items() if count}


def self_and_total(stacks):
    """From pairs of a list of names, the outermost first, and a count."""
    own, total = Counter(), Counter()
    for names, count in stacks:
        own[names[-1]] += count
        total.update(dict.fromkeys(names, count))
    return own, total


def read_folded(path):
    lines = (line.rpartition(" ") for line in path.read_text().splitlines())
    return self_and_total((stack.split(";"), int(count)) for stack, _, count in lines)


def pprof(*arguments):
    tools = run("go", "env", "GOTOOLDIR").stdout.strip()
    result = run(Path(tools, "pprof"), "-nodefraction=0", "-nodecount=1000", *arguments)
    return result.stdout


def read_pprof(path):
    rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+%  (.*?)(?: \(inline\))?$",
                      pprof("-top", path), re.M)
    return [without_zeros({row[2]: int(row[column]) for row in rows}) for column in (0, 1)]


def read_callgrind(path, *options):
    """The first event's counts."""
    event = re.search(r"^events: (\w+)", path.read_text(), re.M)[1]
    result = run("callgrind_annotate", "--auto=no", "--threshold=100", f"--show={event}", *options,
                 path, cwd="/")
    assert result.stderr == ""
    rows = re.findall(r"^ *([\d,]+) \( *[\d.]+%\)  ([^:\n]+):(.*?)(?: \[[/?][^\]]*\])?$",
                      result.stdout, re.M)
    assert len(rows) == len({(file, name) for _, file, name in rows})
    counts = Counter()
    for count, _, name in rows:  # a function has a row for each file that its lines are in
        counts[name] += int(count.replace(",", ""))
    return without_zeros(counts)


def read_gprof(program, path, *options):
    text = run("gprof", "-b", "-p", *options, program, path).stdout
    rows = re.findall(r"^ *[\d.]+ +[\d.]+ +([\d.]+) +(\S.*)$", text, re.M)
    return sorted((name, float(count)) for count, name in rows)


def read_speedscope(path):
    document = json.loads(path.read_text())
    schema = json.loads((BUILD / "tests/speedscope/file-format-schema.json").read_text())
    jsonschema.validate(document, schema)
    frames = document["shared"]["frames"]
    for profile in document["profiles"]:
        assert profile["endValue"] - profile["startValue"] == sum(profile["weights"])
    return [([frames[index]["name"] for index in sample], weight)
            for profile in document["profiles"]
            for sample, weight in zip(profile["samples"], profile["weights"], strict=True)]


def boxes_of(svg):
    """The name, the samples and the element of each box, from ours or from flamegraph.pl."""
    for group in ElementTree.fromstring(svg).iter(SVG + "g"):
        title = re.fullmatch(r"(.*) \(([\d,]+) samples, .*%\)", group.findtext(SVG + "title", ""))
        if title:
            yield title[1], int(title[2].replace(",", "")), group


def folded_names(counts):
    return {name.replace(";", ":").replace("block 12", "block_12"): count
            for name, count in counts.items()}


def test_the_known_profile_holds_the_hard_cases(known):
    own, total = known.counts("self"), known.counts("total")
    assert (own["helper (main.c)"], own["helper (other.c)"], own["inlined"]) == (335, 130, 100)
    assert (own[MARKUP], own[PUNCTUATION], total["recurse"]) == (120, 70, 435)
    assert total["[cut stack]"] == 35


def test_folded_in_flamegraph_pl(known, tmp_path):
    path = known.export("folded", tmp_path)
    assert read_folded(path) == (folded_names(known.counts("self")),
                                 folded_names(known.counts("total")))
    assert "main;recurse;recurse;recurse;helper (main.c) 300\n" in path.read_text()

    [script] = re.findall(r".*/flamegraph\.pl$", run("dpkg", "-L", "libdevel-nytprof-perl").stdout,
                          re.M)
    result = run("perl", script, path)
    assert result.stderr == ""
    boxes = {(name, count) for name, count, _ in boxes_of(result.stdout)}
    assert boxes >= {("all", 2000), ("main", known.counts("total")["main"]), ("block_12", 50),
                     ("helper (other.c)", 130)}


def test_svg_boxes_are_as_wide_as_their_samples(known, tmp_path):
    boxes = list(boxes_of(known.export("svg", tmp_path).read_text()))
    sums = Counter()
    whole = float(boxes[0][2].find(SVG + "rect").get("width"))
    for name, count, group in boxes:
        sums[name] += count
        assert float(group.find(SVG + "rect").get("width")) == pytest.approx(
            whole * count / 2000, abs=1.1)
        assert name.startswith(group.findtext(SVG + "text", "").removesuffix("…"))
    assert sums == {**known.counts("total"), "all": 2000, "recurse": 400 + 400 + 300 + 35}


def test_svg_names_stay_text_at_every_width(tmp_path):
    program, addresses = build_program(tmp_path)
    callers = [(addresses["main"][0] + 1,) * depth for depth in range(16)]
    samples = [Sample(addresses[PUNCTUATION][0], callers[depth])
               for depth in range(16) for _ in range(depth + 1)]
    (tmp_path / "c").write_text(capture(samples + [Sample(0)] * 60, build=build_of(program)))
    svg = pcsamp("export", "--format", "svg", program, tmp_path / "c").stdout
    labels = {group.findtext(SVG + "text") for name, _, group in boxes_of(svg)
              if name == PUNCTUATION}
    assert labels >= {None, "a;b&…", "a;b&c'<…", PUNCTUATION}


def test_pprof_in_go(known, tmp_path):
    path = known.export("pprof", tmp_path)
    assert path.read_bytes()[:2] == b"\x1f\x8b"
    assert read_pprof(path) == [known.counts("self"), known.counts("total")]
    assert "of 2000ms total" in pprof("-top", "-sample_index=cpu", "-unit=ms", path)
    tags = pprof("-tags", path)
    for value in ("0", "1", "user", HOSTILE_TASK):
        assert re.search(rf"1000\.0 \(50\.00%\): {re.escape(value)}$", tags, re.M), tags
    assert re.search(r"300 +300 +11:.*return n \+ 1", pprof("-list", "helper", path))
    assert re.search(r"130 +130 +[0-9a-f]+: PUSH", pprof("-disasm", "helper", known.program, path))


def test_callgrind_in_callgrind_annotate(known, tmp_path):
    path = known.export("callgrind", tmp_path)
    assert read_callgrind(path) == known.counts("self")
    assert read_callgrind(path, "--inclusive=yes") == {**known.counts("total"), "[all]": 2000}
    listing = run("callgrind_annotate", "--auto=yes", path, cwd="/").stdout
    assert re.search(r"300 \(.*return n \+ 1", listing)
    for folder in "/", PROGRAMS / "exports":
        table = run("callgrind_annotate", "--auto=no", "--inclusive=yes", path, cwd=folder).stdout
        assert [table.count(f".c:{name}") for name in ("outer", "from_other_file")] == [1, 1]


def test_speedscope_fits_its_schema_and_keeps_time_order(known, tmp_path):
    stacks = read_speedscope(known.export("speedscope", tmp_path))
    assert self_and_total(stacks) == (known.counts("self"), known.counts("total"))
    assert [weight for _, weight in stacks] == [300, 100, 100, 130, 120, 70, 50, 40, 35, 30, 25,
                                                1000]


def test_gmon_in_gprof(known, tmp_path):
    expected = known.counts("self", "--no-inline")
    del expected["[unknown: outside the program]"]
    assert read_gprof(known.program, known.export("gmon", tmp_path)) == sorted(
        (re.sub(r" \(\w+\.c\)$", "", name), count) for name, count in expected.items())
    assert ("main", 1.0) in read_gprof(known.program,
                                       known.export("gmon", tmp_path, "--gmon-seconds"))


def test_gprof_never_gets_a_wrong_name(tmp_path):
    profile = histogram_profile(tmp_path, {
        ("ends_at_even_address", 4): 11, ("starts_at_odd_address", 0): 7, ("split", 0): 100,
        ("split.part.0", 3): 20, 0x200000: 5})
    path = tmp_path / "gmon.out"
    assert "no row for 5 of the 143 samples" in pcsamp("export", "-o", path, *profile).stderr
    assert read_gprof(profile.program, path) == [
        ("ends_at_even_address", 11), ("split", 120), ("starts_at_odd_address", 7)]


def test_gmon_symbols_name_every_function(known, tmp_path):
    path = known.export("gmon", tmp_path, "--gmon-symbols", tmp_path / "symbols")
    assert read_gprof(known.program, path, f"-S{tmp_path}/symbols") == sorted(
        (name.replace(" ", "_"), count) for name, count in known.counts("self").items())


def check_self_counts_everywhere(profile, folder):
    own = profile.counts("self")
    assert read_folded(profile.export("folded", folder))[0] == own
    assert read_pprof(profile.export("pprof", folder))[0] == own
    assert read_callgrind(profile.export("callgrind", folder)) == own
    assert self_and_total(read_speedscope(profile.export("speedscope", folder)))[0] == own
    boxes = {name: count for name, count, _ in boxes_of(profile.export("svg", folder).read_text())}
    assert boxes.get("all", 0) == sum(own.values())
    return dict(read_gprof(profile.program, profile.export("gmon", folder)))


def test_200000_hits_on_one_address_and_both_ends_of_memory(tmp_path):
    profile = histogram_profile(tmp_path, {("main", 0): 200000, 0: 1, 0x7fffffff: 2, 0x80000000: 3,
                                           0xffffffff: 4})
    assert check_self_counts_everywhere(profile, tmp_path) == {"main": 200000}


def test_no_samples(tmp_path):
    program, _ = build_program(tmp_path)
    (tmp_path / "empty").write_text(capture([], build=build_of(program)))
    assert check_self_counts_everywhere(KnownProfile(program, tmp_path / "empty"), tmp_path) == {}


def test_a_real_run(tmp_path):
    program = compile_program(tmp_path, "-O2", ROOT / "pctest.c")
    pcsamp("record", "-o", tmp_path / "run.pcs", program)
    profile = KnownProfile(program, tmp_path / "run.pcs")
    in_gprof = check_self_counts_everywhere(profile, tmp_path)
    assert read_pprof(tmp_path / "profile.pprof")[1] == profile.counts("total")
    assert sum(in_gprof.values()) == sum(profile.counts("self").values()) > 5000


def test_generated_code(tmp_path):
    program = compile_program(tmp_path, "-O2", *(ROOT / "examples/jit").glob("*.c"))
    pcsamp("record", "-o", tmp_path / "run.pcs", program)
    profile = KnownProfile(program, tmp_path / "run.pcs")
    assert profile.counts("self")["cubic"] > 1000
    assert "cubic" not in check_self_counts_everywhere(profile, tmp_path)
    path = profile.export("gmon", tmp_path, "--gmon-symbols", tmp_path / "symbols")
    assert ("cubic", profile.counts("self")["cubic"]) in read_gprof(program, path,
                                                                    f"-S{tmp_path}/symbols")


def test_filters_and_standard_input(known):
    result = pcsamp("export", "--format", "folded", "--cpu", "1", known.program, "-",
                    input=known.capture.read_text())
    assert result.stdout == "main 1000\n"


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_is_the_same_every_time(known, name):
    first, second = (pcsamp("export", "--format", name, *known, text=False).stdout
                     for _ in range(2))
    assert first == second != b""


@pytest.mark.parametrize("options, message", [
    ([], "give --format callgrind|folded"),
    (["--format", "xml"], "no format 'xml'"),
    (["--format", "svg", "--gmon-seconds"], "goes with --format gmon"),
    (["--format", "svg", "extra"], "give a program and its capture"),
])
def test_usage_errors(known, options, message):
    assert message in pcsamp("export", *options, *known, status=2).stderr


def test_a_failure_leaves_the_old_file(known, tmp_path):
    other = tmp_path / "other.elf"
    other.write_bytes(known.program.read_bytes()[:100])
    (tmp_path / "out").mkdir()
    old = tmp_path / "out/old.svg"
    old.write_text("old")
    assert "other.elf" in pcsamp("export", "-o", old, other, known.capture, status=1).stderr
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]

    assert "No space left" in pcsamp("export", "--format", "html", "-o", "/dev/full", *known,
                                     status=1).stderr
    assert "its own input" in pcsamp("export", "--format", "svg", "-o", other, other,
                                     known.capture, status=2).stderr


def test_a_binary_format_is_kept_off_a_terminal(known):
    near, far = pty.openpty()
    result = subprocess.run([PCSAMP, "export", "--format", "pprof", *known], stdout=far,
                            stderr=subprocess.PIPE, text=True, timeout=60)
    os.close(near)
    os.close(far)
    assert (result.returncode, "give -o FILE" in result.stderr) == (2, True)


def test_what_is_passed_on_names_no_folder_above_the_project(tmp_path):
    kernel = build_example(tmp_path)
    files = [tmp_path / "one/user.elf", tmp_path / "two/user.elf", tmp_path / "unused.elf"]
    for name, file in zip(["primes.elf", "sort.elf"], files):
        file.parent.mkdir()
        (tmp_path / name).rename(file)
    pcsamp("cc", PROGRAMS / "coverage/paths.c", "-o", files[2])
    others = [word for file in files for word in ("--elf", file)]
    pcsamp("record", "--timeout", 100, "--trace", "-o", tmp_path / "p.pcs", kernel, *others)
    for kind in "svg", "trace", "html", "speedscope", "folded":
        result = pcsamp("export", "--format", kind, kernel, tmp_path / "p.pcs", *others)
        assert str(files[2]) in result.stderr and str(tmp_path) not in result.stdout, kind
        assert "(one/user.elf)" in result.stdout, kind
