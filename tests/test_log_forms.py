"""Logs as people keep them read as the plain log does, or the message names the cause."""
import html
import json
import random
import re
import textwrap

import pytest
from captures import Sample
from harness import ROOT, compile_program, pcsamp
from report_fixtures import column, linked, warned


def each_line(change):
    return lambda text: "".join(change(number, line) + "\n"
                                for number, line in enumerate(text.splitlines()))


def stamp(prefix):
    return each_line(lambda number, line: prefix(number) + line)


def fold(width):
    return each_line(lambda _, line: "\n".join(re.findall(f".{{1,{width}}}", line)))


def fold_at_spaces(width):
    return each_line(lambda _, line: "\n".join(textwrap.wrap(line, width, break_on_hyphens=False)))


def then(*changes):
    return lambda text: then(*changes[1:])(changes[0](text)) if changes else text


def ending(shown):
    return lambda text: text.replace("\n", shown + "\n")


def asciinema(text):
    chunks = re.findall("(?s).{1,37}", text.replace("\n", "\r\n"))
    return '{"version": 2}\n' + "".join(json.dumps([0.5, "o", chunk]) + "\n" for chunk in chunks)


CLOCK = stamp(lambda number: f"[10:11:{number % 60:02}.345] ")
TIGHT = stamp(lambda number: f"[{number * 3}]")
LONG = stamp(
    lambda number: f"2031-05-06T12:00:{number % 60:02}.1234567Z builder-7 qemu-system[41]: ")
FORMS = {
    "cat -v": ending("^M"),
    "cat -A": ending("^M$"),
    "rsyslog": then(ending("#015"), stamp(lambda _: "May  6 12:00:01 bench qemu[41]: ")),
    "backslash r": ending("\\r"),
    "one Python string": lambda text: repr(text.replace("\n", "\r\n").encode()),
    "colours as text": each_line(lambda _, line: f"#033[1;32m{line}#033[0m"),
    "docker build": stamp(lambda number: f"#12 {number * 1.7:.3f} "),
    "docker compose": stamp(lambda _: "pc-640x480_1  | "),
    "thread id": stamp(lambda number: f"[0x7f{number * 4099:06x} {number}] "),
    "issue number": stamp(lambda _: "job # 7 "),
    "padding": stamp(lambda number: f"{number * 7:3}| "),
    "a month's end": stamp(lambda number: f"{'Dec 31' if number < 7 else 'Jan  1'} bench qemu: "),
    "docker's JSON": each_line(lambda _, line: json.dumps(
        {"log": line + "\r\n", "stream": "stdout"}).replace("<", "\\u003c")),
    "journald's bytes": each_line(lambda _, line: json.dumps({"MESSAGE": list(line.encode())})),
    "JSON of any shape": then(each_line(lambda _, line: json.dumps({"a": {"b": line}, "n": 1})),
                              CLOCK),
    "asciinema": asciinema,
    "logfmt": each_line(lambda number, line: f"n={number} msg={json.dumps(line)} level=info"),
    "CSV": each_line(lambda number, line: f'{number},"{line}"'),
    "a web page's source": html.escape,
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").replace("x", "x\u200b"),
    "no-break spaces in Latin-1": lambda text: text.replace(" ", "\u00a0").encode("latin-1"),
    "wrapped, then stamped": then(fold(40), CLOCK),
    "wrapped, then stamped with no space": then(fold(40), TIGHT),
    "wrapped, with ^M, then stamped": then(fold(40), ending("^M"), CLOCK),
    "wrapped, then quoted": then(fold(40), each_line(lambda _, line: f'msg="{line}" level=info')),
    "wrapped at spaces": fold_at_spaces(40),
    "wrapped at spaces, then stamped": then(fold_at_spaces(40), CLOCK),
    **{f"stamped, then wrapped at {width}": then(LONG, fold(width))
       for width in [30, 58, 59, 61, 66, 68, 69, 80]},
    "stamped, then wrapped at spaces": then(LONG, fold_at_spaces(66)),
}


@pytest.fixture(scope="module")
def program():
    return linked()


def histogram_of(program):
    pairs = sorted((program.at[name], count)
                   for name, count in [("alpha", 650), ("beta", 250), ("main", 100)])
    return ("# pcsampler histogram\n# rate: 5499 Hz\n# taken: 1200\n# kept: 1000\n"
            "# overwritten: 200\n" + "".join(f"{at:#010x} {count}\n" for at, count in pairs) +
            "# clock: pit-nmi\n# late: 0 of 75\n# end\n")


@pytest.fixture(scope="module")
def plain(program):
    """A histogram, and a capture with long lines and every kind of digit."""
    chance = random.Random(1)
    samples = [Sample(program.at[chance.choice(["alpha", "beta"])],
                      (chance.getrandbits(32),)) for _ in range(300)]
    return [(text, program.report(text))
            for text in [histogram_of(program), program.capture(samples)]]


@pytest.mark.parametrize("form", FORMS)
def test_a_log_reads_the_same(program, plain, form):
    for text, result in plain:
        assert program.report(FORMS[form](text)) == result


@pytest.mark.parametrize("change, cause", [
    (each_line(lambda _, line: line[:80]), "stop at column 80"),
    (lambda text: text.replace("\\", ""), "`read` does without -r"),
    (lambda text: text.replace("(", "\u00e8"), "serial line's settings")])
def test_damage_to_a_capture_is_explained(program, plain, change, cause):
    assert cause in program.run("report", change(plain[1][0]), status=None).stderr


@pytest.mark.parametrize("log, cause", [
    (b"\xfd7zXZ\0", "xzcat"), (b"PK\3\4", "zip"), (b"\xf8\x80\xe6\n" * 9, "line's speed")])
def test_what_is_no_log_is_named(program, log, cause):
    assert cause in program.run("report", log, status=1).stderr


@pytest.mark.parametrize("form", ["cat -v", "docker compose", "rsyslog", "docker's JSON"])
def test_a_histogram_whose_head_scrolled_away_says_so(program, form):
    lines = histogram_of(program).splitlines(keepends=True)
    result = program.report(FORMS[form]("".join(lines[6:])))
    assert result["samples"] == sum(int(line.split()[1]) for line in lines[6:8])
    assert warned(result, "histogram-head", lines[6].split()[0])
    assert (result["account"]["lost"], result["account"]["complete"]) == (None, False)


@pytest.mark.parametrize("gone", range(1, 5))
def test_a_histogram_that_kept_some_of_its_head_has_all_its_samples(program, gone):
    result = program.report("".join(histogram_of(program).splitlines(keepends=True)[gone:]))
    assert column(result) == {"alpha": 650, "beta": 250, "main": 100}
    assert (result["account"]["taken"], result["warnings"]) == (1200, [])


@pytest.mark.parametrize("form", [fold(30), then(fold(40), CLOCK), then(LONG, fold(80))])
def test_a_wrapped_build_line_is_still_checked(tmp_path, form):
    program = compile_program(tmp_path, ROOT / "pctest.c")
    (tmp_path / "log").write_text(form(
        "# pcsampler histogram\n# build: pcsamp_tick=0x00100001 pcsamp_title=0x00100002\n# end\n"))
    assert "--force" in pcsamp("report", program, tmp_path / "log", status=1).stderr


@pytest.mark.parametrize("form", [fold(23), fold(24), then(LONG, fold(80)), then(LONG, fold(82))])
def test_late_samples_are_told_apart_in_a_wrapped_log(program, form):
    first = f"{program.at['alpha']:#010x}"
    text = histogram_of(program).replace(first, f"# late at {first}: 600\n{first}")
    text = text.replace("pit-nmi", "pit")
    assert column(program.report(form(text))) == {
        "[interrupts off, until alpha]": 600, "alpha": 50, "beta": 250, "main": 100}


def test_a_histogram_says_what_does_not_add_up(program):
    text = histogram_of(program)
    lines = text.splitlines(keepends=True)
    assert warned(program.report(text.replace(" 250", " 25")), "damaged-lines", "775", "225")
    assert warned(program.report(text.replace("1200", "1290")), "histogram-totals")
    assert warned(program.report("".join(lines[:7])), "incomplete", lines[6].split()[0])
    assert program.report("".join(lines[:7] + lines[5:])) == program.report(text)


@pytest.mark.parametrize("repeated", range(1, 11))
def test_a_histograms_last_lines_may_come_again(program, repeated):
    text = histogram_of(program)
    again = "".join(text.splitlines(keepends=True)[-repeated:])
    assert program.report(text + again) == program.report(text)


def test_the_end_of_another_run_is_no_repetition(program):
    text = histogram_of(program)
    other = "".join(text.replace(" 250", " 251").splitlines(keepends=True)[5:])
    assert column(program.report(text + other))["beta"] == 251
