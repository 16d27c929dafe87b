"""Changes as a unified diff, with secrets masked."""

import difflib
import re
from collections.abc import Iterator

from cchealth.changes.edit import stored
from cchealth.files.overlay import Changes, File
from cchealth.files.system import FileSystem, relative
from cchealth.syntax.redaction import mask_source
from cchealth.syntax.source import Source


def unified_diff(before: FileSystem, changes: Changes, relative_to: str) -> str:
    def old(path: str) -> File | None:
        return content if isinstance(content := stored(before, before.real(path)), File) else None

    def shown(path: str) -> str:
        return re.sub(r"[\x00-\x1f\x7f]", "\ufffd", relative(path, relative_to))

    gone = {path: file for path, content in changes.items() if content is None and (file := old(path))}
    lines: list[str] = []
    for path, content in sorted(changes.items(), key=lambda change: change[0]):
        if isinstance(content, File):
            source = path if before.exists(path) else _moved_from(content, gone)
            earlier = (gone.pop(source, None) or old(source)) if source else None
            lines += _file_diff(shown(source or path), shown(path), earlier, content)
    for path, file in gone.items():
        lines += _file_diff(shown(path), shown(path), file, None)
    return "".join(lines)


def _moved_from(file: File, gone: dict[str, File]) -> str | None:
    return next((path for path, old in gone.items() if old.data == file.data), None)


def _file_diff(old_name: str, new_name: str, old: File | None, new: File | None) -> Iterator[str]:
    yield f"diff --git a/{old_name} b/{new_name}\n"
    if old and new and old.mode != new.mode:
        yield f"old mode 100{old.mode:o}\nnew mode 100{new.mode:o}\n"
    elif not (old and new):
        yield f"{'deleted' if old else 'new'} file mode 100644\n"
    if old_name != new_name:
        yield f"rename from {old_name}\nrename to {new_name}\n"
    names = f"a/{old_name}" if old else "/dev/null", f"b/{new_name}" if new else "/dev/null"
    if old and new and old.data != new.data and Source("", old.data).wide_encoding:
        yield f"Binary files {names[0]} and {names[1]} differ\n"
        return
    for line in difflib.unified_diff(_lines(old, old_name), _lines(new, new_name), *names):
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _lines(file: File | None, name: str) -> list[str]:
    *whole, last = mask_source(file.data.decode("utf-8", "replace"), name).split("\n") if file else [""]
    return [line + "\n" for line in whole] + ([last] if last else [])
