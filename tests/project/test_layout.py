"""Rules of the source tree that the compiler and linker do not enforce."""

import re
import subprocess
from collections import Counter

from support.programs import BUILD, ROOT

LAYERS = ["base", "json", "sql", "tools", "mcp", "client", "cli", "db", "store", "brain", "advisor", "server"]


def test_a_folder_includes_only_those_above_it():
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == set(LAYERS)
    for rank, layer in enumerate(LAYERS):
        for folder in (ROOT / "src" / layer, ROOT / "include" / "sqlbridge" / layer):
            for path in folder.rglob("*.[ch]"):
                used = set(re.findall(r'#include "sqlbridge/(\w+)/', path.read_text()))
                assert used <= set(LAYERS[: rank + 1]), path


def test_no_two_libraries_define_one_name():
    """The linker would take whichever it met first, and say nothing."""
    listing = subprocess.check_output(["nm", "-g", *BUILD.rglob("libsb_*.a")], text=True)
    names = Counter(re.findall(r" [TDRBS] _?(sb_\w+)$", listing, re.MULTILINE))
    assert "sb_sql_judge" in names
    assert [name for name, count in names.items() if count > 1] == []
