"""CI runners obey commands that they find in a job's output. Inspected text must not be able to give one."""

import re


def without_commands(text: str, *, in_json: bool = False) -> str:
    """GitHub reads `::name` at a line's start, after any indent, and `##[name]` anywhere. So does Azure."""
    if "::" in text:
        text = re.sub(r"(?<![^\r\n])([^\S\r\n]*+)(?=::[\w-])", r"\1\\", text)
    if "##[" in text or "##vso[" in text:
        # JSON must still give the same strings.
        text = re.sub(r"##(?=(?:vso)?\[)", r"#\\u0023" if in_json or text.startswith("{") else "## ", text)
    return text
