"""export --format lcov: against gcov, and read by lcov and genhtml."""
import re
import shutil

import pytest
from harness import PROGRAMS, pcsamp, run
from kernels import build_example

SOURCE = PROGRAMS / "coverage/paths.c"


FUNCTION = r"^FN(?:DA:|A:\d+,)(\d+),(.*)"  # lcov 2 writes the second


def records(path):
    """By the file's name: the counts of its lines by number, and of its functions by name."""
    return {re.search(r"SF:.*/(.*)", record)[1]: {
        **{int(line): int(count) for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.M)},
        **{name: int(count) for count, name in re.findall(FUNCTION, record, re.M)}}
        for record in path.read_text().split("end_of_record")[:-1]}


def record_and_export(folder, *arguments):
    pcsamp("record", "--timeout", 100, "--exact", "-o", "p.pcs", *arguments, cwd=folder)
    assert pcsamp("export", "-o", "p.info", "p.pcs", cwd=folder).stderr == ""
    return records(folder / "p.info")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coverage")
    record_and_export(folder, "-O0", SOURCE)
    return folder


def test_the_counts_are_those_of_gcov(folder, tmp_path):
    run("gcc", "-O0", "--coverage", SOURCE, "-o", "native", cwd=tmp_path)
    run(tmp_path / "native")
    run("lcov", "--capture", "--directory", tmp_path, "-o", tmp_path / "gcov.info")
    theirs, ours = records(tmp_path / "gcov.info")["paths.c"], records(folder / "p.info")
    text = ["", *SOURCE.read_text().splitlines()]
    labels = {line for line in theirs if isinstance(line, int) and text[line].endswith(":")}

    assert list(ours) == ["paths.c"] and len(theirs) > 30
    assert {key: ours["paths.c"].get(key) for key in theirs.keys() - labels} == {
        key: theirs[key] for key in theirs.keys() - labels}
    assert (ours["paths.c"]["never"], ours["paths.c"]["add_up_to"]) == (0, 2)


def test_lcov_merges_runs_and_genhtml_shows_them(folder, tmp_path):
    run("lcov", "-a", folder / "p.info", "-a", folder / "p.info", "-o", tmp_path / "two.info")
    assert records(tmp_path / "two.info")["paths.c"] == {
        key: 2 * count for key, count in records(folder / "p.info")["paths.c"].items()}
    assert "(5 of 6 functions)" in run("genhtml", "-o", tmp_path, folder / "p.info").stdout
    page = next(tmp_path.rglob("paths.c.gcov.html")).read_text()
    assert re.search(r"(NoCov|tlaUNC).*\b0 : +sum = 0;", page)


def test_coverage_of_a_part_is_called_so(tmp_path):
    pcsamp("record", "--timeout", 60, "--exact", "--only", "main", "-o", "p.pcs", SOURCE,
           cwd=tmp_path)
    assert "only a part" in pcsamp("export", "-o", "p.info", "p.pcs", cwd=tmp_path).stderr


def test_a_kernel_and_its_programs_even_one_that_never_ran(tmp_path):
    kernel = build_example(tmp_path)
    pcsamp("cc", "-O2", SOURCE, "-o", "unused.lnx", cwd=tmp_path)
    pcsamp("record", "--timeout", 100, "--exact", "-o", "p.pcs", kernel, "--elf", "primes.elf",
           "--elf", "sort.elf", "--elf", "unused.lnx", cwd=tmp_path)
    pcsamp("export", "-o", "p.info", "p.pcs", cwd=tmp_path)
    files = records(tmp_path / "p.info")
    assert all(any(files[name].values()) for name in ("task.c", "main.c", "primes.c", "sort.c"))
    assert "main" in files["paths.c"] and not any(files["paths.c"].values())
    run("genhtml", "-o", tmp_path / "html", tmp_path / "p.info")


def test_each_program_has_the_moved_source_that_lies_beside_it(tmp_path):
    for name in "first", "second":
        (built := tmp_path / "built").mkdir()
        (built / "p.c").write_text(f"int {name}(void) {{ return 0; }}\n"
                                   f"int main(void) {{ return {name}(); }}\n")
        pcsamp("cc", "-O0", "p.c", "-o", "p.lnx", cwd=built)
        built.rename(tmp_path / name)
    pcsamp("record", "--timeout", 60, "--exact", "-o", "p.pcs", "first/p.lnx", cwd=tmp_path)
    text = pcsamp("export", "--format=lcov", "-o", "-", "--elf", "second/p.lnx", "p.pcs",
                  cwd=tmp_path).stdout
    assert re.findall(r"(?:SF:.*/|FN:1,)(first|second)", text) == 2 * ["first"] + 2 * ["second"]


def test_it_says_what_it_needs(tmp_path):
    def complaint(capture):
        return pcsamp("export", "--format=lcov", capture, cwd=tmp_path, status=1).stderr

    shutil.copy(SOURCE, tmp_path / "p.c")
    record_and_export(tmp_path, "p.c")
    pcsamp("record", "--timeout", 60, "-o", "sampled.pcs", "p.lnx", cwd=tmp_path)
    assert "--exact" in complaint("sampled.pcs")
    (tmp_path / "p.c").unlink()
    assert "cannot be read" in complaint("p.pcs")
    pcsamp("cc", "-O1", SOURCE, "-o", "p.lnx", cwd=tmp_path)
    assert "needs the files that ran" in complaint("p.pcs")


def test_a_path_cannot_add_lines_to_the_file(tmp_path):
    folder = tmp_path / "a\nDA:1,1"
    folder.mkdir()
    shutil.copy(SOURCE, folder)
    pcsamp("record", "--timeout", 100, "--exact", "-o", "p.pcs", SOURCE.name, cwd=folder)
    assert "line break" in pcsamp("export", "-o", "p.info", "p.pcs", cwd=folder, status=1).stderr


def test_code_that_may_be_of_either_program_is_mentioned(tmp_path):
    kernel = build_example(tmp_path)
    (tmp_path / "twin.elf").write_bytes((tmp_path / "sort.elf").read_bytes())
    pcsamp("record", "--timeout", 100, "--exact", "-o", "p.pcs", kernel, "--elf", "sort.elf",
           "--elf", "twin.elf", cwd=tmp_path)
    assert "sort.elf or twin.elf" in pcsamp("export", "-o", "p.info", "p.pcs", cwd=tmp_path).stderr
