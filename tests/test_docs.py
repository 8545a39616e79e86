"""Runs the commands that the README and the first-profile page show."""
import os
import re
import shutil

import pytest
from harness import BUILD, ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def sessions(page):
    """Each `$ command` of the page, with the lines shown under it."""
    pattern = r"^    \$ (.*)\n((?:    (?!\$ ).*\n|\n(?=    [^$]))*)"
    return re.findall(pattern, page.read_text(), re.M)


def without_figures(text):
    return " ".join(re.sub(r"0x\w+|[-+]?\d[\d.]*", "N", text).split())


def check_session(page, folder, least):
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    environment["PATH"] = f"{BUILD / 'bin'}:{environment['PATH']}"
    assert len(sessions(page)) >= least
    for command, shown in sessions(page):
        if command == "make setup test":  # which is running now
            assert command in (ROOT / ".ci/run").read_text()
            continue
        place = ROOT if command.startswith("make") else folder
        printed = without_figures(run("sh", "-c", command, cwd=place, env=environment).stdout)
        for line in shown.splitlines():
            assert line.strip() == "..." or without_figures(line) in printed, command


def test_the_readme(tmp_path):
    shutil.copy(ROOT / "examples/words.c", tmp_path / "prog.c")
    check_session(ROOT / "README.md", tmp_path, least=4)


def test_the_first_profile(tmp_path):
    shutil.copy(ROOT / "examples/words.c", tmp_path)
    check_session(ROOT / "docs/first-profile.md", tmp_path, least=8)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in (ROOT / "README.md").read_text()
    for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text()):
        assert (page.parent / target).exists(), target
