"""What scripts that were written against the first release rely on."""
import gzip

import pytest

from harness import ROOT, pcsamp

CAPTURES = ROOT / "tests/captures"
SHARES = "self,self_percent,low,high,total,total_percent,total_low,total_high,"


@pytest.mark.parametrize("command, columns", [
    ("report", SHARES + "name,inlined,file,line,program,why"),
    ("report --by line", SHARES + "name,function,file,line,program,why"),
    ("report --by address", SHARES + "name,symbol,function,file,line,program,why"),
    ("report --by file", SHARES + "name,file"),
    ("report --by task", SHARES + "name,id"),
    ("report --tree",
     "total,total_percent,total_low,total_high,self,self_percent,low,high,depth,name"),
    ("report --callers work", "total,share_percent,low,high,total_percent,name"),
    ("annotate", "function,file,line,source,line_self,self,in_calls,address,instruction"),
])
def test_csv_columns_keep_their_places(tmp_path, command, columns):
    program = tmp_path / "version-1.lnx"
    program.write_bytes(gzip.decompress((CAPTURES / "version-1.lnx.gz").read_bytes()))
    table = pcsamp(*command.split(), "--format", "csv", program, CAPTURES / "version-1.log").stdout
    assert (table.splitlines()[0] + ",").startswith(columns + ",")
