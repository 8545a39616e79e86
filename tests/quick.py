"""The pytest plugin of `make test-quick`, which runs the tests that start no emulator or browser.

No test needs a mark. Scripts stand in for those programs, and a test that starts one is skipped. To
save its setup, a test is not even begun if its parameters, its fixtures, its code or the functions
of ours that those call have such a command as a string.
"""
import inspect
import os
from pathlib import Path
from types import CodeType

import pytest

PROGRAMS = ["qemu-system-i386", "qemu-system-x86_64", "bochs", "chromium", "firefox-esr"]
COMMANDS = {*PROGRAMS, "run", "record", "debug", "make", "gdb", "tmux"}
PROJECT = str(Path(__file__).parent.parent)
started = None  # a file that the scripts make
refusals = []  # a shared fixture raises its one exception for every test


def names_in(code):
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def globals_of(function):
    """Those that it names, with what it may name in their modules."""
    names = names_in(function.__code__)
    found = [function.__globals__.get(name) for name in names]
    return found + [vars(each).get(name) for each in found if inspect.ismodule(each)
                    for name in names]


def parts_of(thing):
    if isinstance(thing, (tuple, list)):
        return thing
    if inspect.isclass(thing):
        return vars(thing).values()
    if isinstance(thing, CodeType):
        return thing.co_consts
    function = inspect.unwrap(thing) if callable(thing) else None
    if inspect.isfunction(function) and function.__code__.co_filename.startswith(PROJECT):
        return [function.__code__, *globals_of(function)]
    return []


def has_command(thing, seen):
    if isinstance(thing, str):
        return thing.split(" ")[0] in COMMANDS
    is_new = id(thing) not in seen
    seen[id(thing)] = thing
    return is_new and any(has_command(part, seen) for part in parts_of(thing))


def is_slow(item):
    definitions = item._fixtureinfo.name2fixturedefs
    fixtures = [each[-1].func for name, each in definitions.items() if name != "stand_ins"]
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else []
    return has_command([item.function, *fixtures, *parameters], {})


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=list(filter(is_slow, items)))
    items[:] = [item for item in items if not is_slow(item)]


@pytest.fixture(scope="session", autouse=True)
def stand_ins(tmp_path_factory):
    global started
    folder = tmp_path_factory.mktemp("quick")
    started = folder / "started"
    for name in PROGRAMS:
        (folder / name).write_text(f"#!/bin/sh\n: >'{started}'\nexit 1\n")
        (folder / name).chmod(0o755)
    os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if started and started.exists():
        started.unlink()
        refusals.append(call.excinfo and call.excinfo.value)
    if report.failed and call.excinfo.value in refusals:
        report.outcome = "skipped"
        report.longrepr = (str(item.path), 0, "it starts an emulator or a browser")
