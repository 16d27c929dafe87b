"""Stand-ins for the user's own programs."""

import os
import sys

import pytest

needs_posix = pytest.mark.skipif(os.name != "posix", reason="stub programs rely on a #! line")


def write_program(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{source}\n", encoding="utf-8")
    path.chmod(0o755)
    return str(path)
