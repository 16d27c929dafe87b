"""The launcher and its set-up, with stand-ins for uv and Python."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from stub_programs import needs_posix, write_program
from trees import Link, Script, build

from cchealth import __version__

pytestmark = needs_posix
PLUGIN = Path(__file__).parents[2] / "plugin"
CACHED = f"plugins/cache/shop/cchealth/{__version__}"
ECHO = Script('#!/bin/sh\necho "$CLAUDE_PLUGIN_DATA" "$@"\nexit 7\n')
UV = """
words = sys.argv[1:]
print(json.dumps(words), file=open(os.environ["HOME"] + "/uv.log", "a"))
if words[0] == "python":
    print(sys.executable)
elif words[0] == "venv":
    os.mkdir(words[-1] + "/bin")
    open(words[-1] + "/bin/python", "w").write('#!/bin/sh\\necho private "$@"')
    os.chmod(words[-1] + "/bin/python", 0o755)
else:
    exec(os.environ.get("WHILE_INSTALLING", ""))
"""


class Computer:
    """A PATH with only the launcher's own needs, and the plugin where the client would put it."""

    def __init__(self, root):
        self.root, self.bin, self.data = root, root / "bin", root / "plugin data"
        build(self.bin, {name: Link(shutil.which(name)) for name in ("dirname", "sed")})
        self.place("check out/plugin")

    def place(self, folder):
        self.launcher = shutil.copytree(PLUGIN, self.root / folder) / "scripts/launch"

    def provide(self, source="check out", version=__version__):
        write_program(self.bin / "uv", UV)
        build(self.root / source, {"src/cchealth/__init__.py": f'__version__ = "{version}"\n'})

    def start(self, **variables):
        return subprocess.Popen(
            [self.launcher, self.data, "check", "a b"],
            cwd=self.root,
            env={"PATH": str(self.bin), "HOME": str(self.root), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, **variables):
        process = self.start(**variables)
        return *process.communicate(timeout=60), process.returncode

    @property
    def installed(self):
        calls = map(json.loads, (self.root / "uv.log").read_text(encoding="utf-8").splitlines())
        return [words[-1] for words in calls if words[0] == "pip"]


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path)


PRIVATE = "private -I -m cchealth check a b\n"


def test_the_program_on_path_gets_the_data_folder_and_keeps_its_exit_code(computer):
    build(computer.bin, {"cchealth": ECHO})
    assert computer.run() == (f"{computer.data} check a b\n", "", 7)


def test_neither_the_launcher_itself_nor_the_projects_program_counts(computer):
    computer.provide()
    build(computer.root, {"cchealth": ECHO, "bin/cchealth": Link(computer.launcher)})
    assert computer.run(PATH=f".::{computer.bin}")[0] == PRIVATE


def test_it_sets_up_once_from_the_checkout_around_it(computer):
    computer.provide()
    out, err, code = computer.run()
    assert (out, code) == (PRIVATE, 0)
    assert "Setting up" in err
    assert computer.run() == (PRIVATE, "", 0)
    assert computer.installed == [str(computer.root / "check out")]


def test_a_cached_plugin_finds_the_checkout_of_its_marketplace(computer):
    checkout = str(computer.root / "plugins/marketplaces/shop")
    computer.place(CACHED)
    computer.provide(checkout)
    build(computer.root, {"plugins/known_marketplaces.json": {"shop": {"installLocation": checkout}}})
    assert computer.run()[0] == PRIVATE
    assert computer.installed == [checkout]


def test_two_at_once_both_work(computer):
    computer.provide()
    both_begun = "while open(os.environ['HOME'] + '/uv.log').read().count('\"pip\"') < 2: time.sleep(0.01)"
    processes = [computer.start(WHILE_INSTALLING=both_begun) for _ in range(2)]
    assert [process.communicate(timeout=60)[0] for process in processes] == [PRIVATE, PRIVATE]


def test_a_killed_set_up_is_never_used_and_is_swept_later(computer):
    computer.provide()
    out, _, code = computer.run(WHILE_INSTALLING="os.kill(os.getppid(), 9)")
    assert (out, bool(code)) == ("", True)
    [abandoned] = (computer.data / "runtime").iterdir()
    os.utime(abandoned, (0, 0))
    assert computer.run()[0] == PRIVATE
    assert len(computer.installed) == 2
    assert not abandoned.exists()


def test_a_copy_whose_python_is_gone_is_made_again(computer):
    computer.provide()
    old = computer.data / f"runtime/{__version__}-old"
    build(old, {"ready": "", "bin/python": Link("gone")})
    assert computer.run()[0] == PRIVATE


def assert_fails(computer, *phrases, **variables):
    out, err, code = computer.run(**variables)
    assert (out, code) == ("", 2)
    assert all(phrase in err for phrase in phrases), err
    assert not list(computer.data.glob("runtime/*"))


def test_no_recent_python(computer):
    build(computer.bin, {"python3": Script("#!/bin/sh\nexit 1\n")})
    assert_fails(computer, "Python 3.11 or later")


@pytest.mark.parametrize("known", ["", "[]", '{"shop": {}}', '{"shop": {"installLocation": null}}'])
def test_no_source(computer, known):
    computer.place(CACHED)
    build(computer.root, {"bin/python3": Link(sys.executable), "plugins/known_marketplaces.json": known})
    assert_fails(computer, "source is missing")


def test_a_source_of_another_version(computer):
    computer.provide(version="99.0")
    assert_fails(computer, "99.0", __version__, "Update the plugin")


def test_no_virtual_environment(computer):
    computer.provide()
    build(computer.bin, {"python3": Link(sys.executable), "uv": Script("#!/bin/sh\necho why\nexit 1\n")})
    assert_fails(computer, "python3-venv", "why")


def test_no_network(computer):
    computer.provide()
    failure = "sys.exit('ERROR: no route' + '\\nsee above' * 20)"
    assert_fails(computer, "needs the network", "no route", WHILE_INSTALLING=failure)
