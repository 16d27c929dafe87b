"""Git roots and worktrees, worked out from the files alone."""

from __future__ import annotations

import os
import re

from cchealth.client.value import Client
from cchealth.files.system import FileSystem, Unreadable, joined, lineage
from cchealth.model.session import Repository


def find_repository(files: FileSystem, folder: str) -> Repository | None:
    for root in lineage(folder):
        marker = os.path.join(root, ".git")
        if files.is_folder(marker):
            return Repository(root, root)
        if files.is_file(marker):
            return Repository(root, _main_checkout(files, root) or root)
    return None


def project_slug(folder: str, client: Client) -> str:
    """The name of a project's folder under `projects/`."""
    units = memoryview(folder.encode("utf-16-le", "surrogatepass")).cast("H")
    slug = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= client.limits.project_slug_length:
        return slug
    code = 0
    for unit in units:
        code = (code * 31 + unit + 2**31) % 2**32 - 2**31
    return f"{slug[: client.limits.project_slug_length]}-{_base36(abs(code))}"


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]


def _main_checkout(files: FileSystem, root: str) -> str | None:
    """A worktree's `.git` file leads to a folder with a `commondir`. A submodule's does not."""
    try:
        pointer = os.fsdecode(files.read(os.path.join(root, ".git")))
        private = joined(root, pointer.removeprefix("gitdir:").strip())
        common = joined(private, os.fsdecode(files.read(os.path.join(private, "commondir"))).strip())
    except Unreadable:
        return None
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common
