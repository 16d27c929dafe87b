import os

import pytest

from cchealth.errors import UsageError
from cchealth.files import saved_text
from cchealth.files.saved_text import decode_saved_text, json_object, read_saved_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_common_encodings(encoding):
    assert decode_saved_text("green tea 緑茶".encode(encoding)) == "green tea 緑茶"


@pytest.mark.parametrize("source", ["[]", "{", "", b"\xff", "[" * 50_000, '{"a":' + "9" * 5000 + "}"])
def test_anything_but_an_object_is_none(source):
    assert json_object(source) is None


@pytest.mark.skipif(os.name != "posix", reason="needs a FIFO")
def test_a_fifo_is_refused_unopened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="not a regular file"):
        read_saved_text(str(tmp_path / "pipe"))


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(saved_text.MAX_SAVED_BYTES + 1)
    with pytest.raises(UsageError, match="larger than 16 MiB"):
        read_saved_text(str(tmp_path / "huge"))
