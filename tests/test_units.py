"""Runs the cmocka programs of tests/unit, which are built with ASan and UBSan."""
import pytest
from harness import BUILD, ROOT, run

UNITS = sorted(source.stem for source in (ROOT / "tests/unit").glob("*_test.c"))


@pytest.mark.parametrize("unit", UNITS)
def test_unit(unit, tmp_path):
    result = run(BUILD / "tests/unit" / unit, cwd=tmp_path)
    assert "PASSED" in result.stdout + result.stderr
