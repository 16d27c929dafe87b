import os
import shutil

import pytest
from repositories import committed, git
from trees import Link, Script, build

from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.git import at_revision, ignored_paths
from cchealth.files.git import git as read_git
from cchealth.files.system import Kind


def snapshot(files, root):
    def facts(path):
        if files.raw_kind(path) is Kind.LINK:
            return files.raw_link(path)
        return files.read(path), files.details(path).executable

    return {path: facts(path) for path in files.walk(str(root), lambda path: not path.endswith(".git"))}


def then(root, ref="HEAD"):
    return at_revision(Disk(str(root)), str(root), ref)


def test_the_overlay_is_the_tree_as_it_was(tmp_path):
    names = ["same", "edited", "gone/deep/file", "was-file", "was-folder/file", 'ü \t"odd\n']
    committed(tmp_path, {name: name for name in names} | {"run": Script("x"), "link": Link("same")})
    before = snapshot(Disk(str(tmp_path)), tmp_path)
    for folder in ("gone", "was-folder"):
        shutil.rmtree(tmp_path / folder)
    for name in ("was-file", "link"):
        (tmp_path / name).unlink()
    (tmp_path / "run").chmod(0o644)
    added = ["edited", "was-file/file", "was-folder", "new/deep/file", "untracked", names[-1]]
    build(tmp_path, dict.fromkeys(added, "new") | {"link": Link("edited")})
    overlay = then(tmp_path)
    assert snapshot(overlay, tmp_path) == before
    assert not overlay.exists(str(tmp_path / "new"))
    assert str(tmp_path / "same") not in overlay.changes


def test_a_folder_below_the_root(tmp_path):
    committed(tmp_path, {"a/file": "old", "b/file": "old"})
    build(tmp_path, {"a/file": "new", "b/file": "new"})
    assert {path: file.data for path, file in then(tmp_path / "a").changes.items()} == {
        str(tmp_path / "a/file"): b"old"
    }


def test_nothing_that_the_repository_configures_is_run(tmp_path):
    root = committed(tmp_path / "repository", {"file": "old", ".gitattributes": "* filter=spy diff=spy\n"})
    build(tmp_path, {"spy": Script(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n"), "repository/file": "new"})
    for key in ("core.fsmonitor", "core.pager", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv"):
        git(root, "config", key, str(tmp_path / "spy"))
    assert then(root).read(str(root / "file")) == b"old"
    assert ignored_paths(str(root)) == set()
    assert not (tmp_path / "ran").exists()


def test_the_variables_of_a_git_hook_do_not_mislead(tmp_path, monkeypatch):
    ours, other = committed(tmp_path / "ours", {"file": "a"}), committed(tmp_path / "other", {"file": "b"})
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert then(ours).changes == {}


def test_only_untracked_files_count_as_ignored(tmp_path):
    committed(tmp_path, {".gitignore": "*.log\n", "a.log": "", "forced.log": ""})
    git(tmp_path, "add", "-f", "forced.log")
    build(tmp_path, {"new/b.log": "", "new/file": ""})
    assert ignored_paths(str(tmp_path)) == {str(tmp_path / "a.log"), str(tmp_path / "new/b.log")}


@pytest.mark.parametrize("ref", ["nowhere", "", "--all", "HEAD:file", "^HEAD", "HEAD..HEAD"])
def test_an_unknown_ref(tmp_path, ref):
    with pytest.raises(UsageError, match="has no commit, branch or tag"):
        then(committed(tmp_path, {"file": ""}), ref)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_outside_a_repository(tmp_path):
    with pytest.raises(UsageError, match="not in a git repository"):
        then(tmp_path)


def test_without_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(UsageError, match="needs git"):
        then(tmp_path)


@pytest.mark.parametrize(
    ("flag", "cause"), [("--depth=1", "shallow clone"), ("--filter=blob:none", "partial clone")]
)
def test_a_clone_that_lacks_history(tmp_path, flag, cause):
    origin = committed(committed(tmp_path / "origin", {"file": "old"}), {"file": "new"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", flag, origin.as_uri(), "clone")
    with pytest.raises(UsageError, match=cause):
        then(tmp_path / "clone", "HEAD~1")


@pytest.mark.parametrize(
    "name",
    [
        ".git/HEAD",
        ".git/config",
        ".git/index",
        ".git/packed-refs",
        ".git/refs/heads/other",
        ".git/info/exclude",
        ".git/objects/info/alternates",
        "inner/HEAD",
    ],
)
def test_a_pipe_that_git_would_wait_on_is_named_at_once(tmp_path, name):
    committed(tmp_path, {"inner/file": "old"})
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).unlink(missing_ok=True)
    os.mkfifo(tmp_path / name)
    with pytest.raises(UsageError, match=f"{name} is a pipe"):
        then(tmp_path / "inner")


def test_a_worktree_is_searched_for_pipes_in_what_it_shares(tmp_path):
    committed(tmp_path / "main", {"file": "old"})
    git(tmp_path / "main", "worktree", "add", "--detach", str(tmp_path / "side"))
    assert not then(tmp_path / "side").changes
    os.mkfifo(tmp_path / "main/.git/shallow")
    with pytest.raises(UsageError, match="shallow is a pipe"):
        then(tmp_path / "side")


def test_pipes_in_the_work_tree_stall_nothing(tmp_path):
    committed(tmp_path, {"inner/file": "old"})
    os.mkfifo(tmp_path / ".mailmap")
    assert b"inner/file" in read_git(str(tmp_path), "log", "--name-only")
    os.mkfifo(tmp_path / "inner/.gitignore")
    with pytest.raises(UsageError, match="gitignore is a pipe"):
        ignored_paths(str(tmp_path))
