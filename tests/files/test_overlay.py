import os
import tempfile

from hypothesis import given
from hypothesis import strategies as st

from cchealth.files.disk import Disk
from cchealth.files.overlay import File, Link, Overlay

PATHS = ["a", "b", "d/a", "d/b", "d/e/a", "f/a"]
CONTENTS = st.builds(File, st.binary(max_size=3)) | st.builds(Link, st.sampled_from(["a", "b", "d", "e/a"]))
TREES = st.dictionaries(st.sampled_from(PATHS), CONTENTS)
CHANGES = st.dictionaries(st.sampled_from(PATHS), CONTENTS | st.none())


def write(root, tree):
    os.mkdir(root)
    for name, content in tree.items():
        if content is None:
            continue
        path = os.path.join(root, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if isinstance(content, Link):
            os.symlink(content.target, path)
        else:
            with open(path, "wb") as stream:
                stream.write(content.data)


def view(files, root):
    paths = [*files.walk(root), *(os.path.join(root, name) for name in [*PATHS, "d", "d/e", "a/a"])]
    return [(path[len(root) :], files.kind(path), files.is_file(path) and files.read(path)) for path in paths]


@given(TREES, CHANGES, CHANGES)
def test_overlays_equal_the_same_changes_on_disk(tree, first, second):
    with tempfile.TemporaryDirectory() as folder:
        before, after = (os.path.join(os.path.realpath(folder), name) for name in ("before", "after"))
        write(before, tree)
        write(after, tree | first | second)
        files = Disk()
        for changes in (first, second):
            files = Overlay(files, {os.path.join(before, name): new for name, new in changes.items()})
        assert view(files, before) == view(Disk(), after)
