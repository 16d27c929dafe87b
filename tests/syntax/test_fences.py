import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cchealth.analysis.text_kinds import TextKind
from cchealth.security.scanned_text import ScannedText
from cchealth.syntax.markdown import Markdown

LINES = ["```", "````", "~~~", "```sh", "- ```sh", "- ```", "> ```", "``` a`b", "thé", "# Tea", ""]


@pytest.mark.parametrize(
    ("text", "language", "content"),
    [
        ("1. ```Bash title\n   ls\n   ```\n", "bash", "   ls\n"),
        ("````md\n```sh\nls\n```\n````", "md", "```sh\nls\n```\n"),
        ("```md\n- ```\n```", "md", "- ```\n"),
        ("> ~~~\r\n> ls\r\n> ~~~\r\n", "", "> ls\r\n"),
        ("```sh\nls", "sh", "ls"),
    ],
)
def test_a_fence(text, language, content):
    assert [(f.language, text[slice(*f.content)]) for f in Markdown(text).fences] == [(language, content)]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=10).map("\n".join))
def test_the_scan_sees_the_same_fences_in_bytes(text):
    fences, scanned = Markdown(text).fences, ScannedText(text.encode(), TextKind.PROSE)
    for offset in range(len(text)):
        is_inside = any(fence.content.start <= offset < fence.content.end for fence in fences)
        assert bool(scanned.fence_at(len(text[:offset].encode()))) == is_inside
