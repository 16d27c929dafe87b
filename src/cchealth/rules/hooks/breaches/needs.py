"""Files and packages that a script needs as it starts, and that nothing ships."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cchealth.analysis.behaviour.trail import Spot
from cchealth.analysis.context import Context
from cchealth.analysis.imports import Import, imports_from
from cchealth.analysis.launchers import SCRIPT_ENDINGS
from cchealth.analysis.scripts import Runner, Script, language_of, scripts_of, source_at, source_of
from cchealth.client.shapes import one_of
from cchealth.files.folder_names import BUILT, VENDORED
from cchealth.files.gitignore import is_ignored
from cchealth.files.repository import find_repository, is_tracked
from cchealth.files.system import Unreadable, is_within, lineage
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.hooks.breaches.followed import FollowedHook
from cchealth.syntax.source import Source
from cchealth.syntax.wording import named

_NODE_MODULES = one_of(
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns "
    "domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring "
    "readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi "
    "worker_threads zlib"
)
_PYTHON_LISTS = ("requirements.txt", "pyproject.toml", "setup.py", "Pipfile", "environment.yml")
_NO_DEPENDENCIES = r"(?m)^# dependencies = \[[\s#]*\]"
_INSTALLS = r"(?:npm|pnpm|yarn|bun|pip3?|uv)\W{1,6}(?:install|ci|i|sync|add)\b|NODE_PATH|PYTHONPATH"


def missing_sources(followed: FollowedHook) -> Iterator[Problem]:
    for path, spot in followed.does.sourced.items():
        is_needed = spot.path and not _is_tried(spot, followed)
        if is_needed and _is_absent(path, followed.hook.origin.root, followed.context):
            name = os.path.basename(path)
            text = f"sources `{name}`, which doesn't exist, so what it defines is missing."
            yield followed.problem(spot, text, "Ship the file, or correct its path.", modules=(name,))
    yield from _missing_programs(followed)
    for path, spot in followed.does.outside.items():
        if not _is_tried(spot, followed):
            name = os.path.relpath(path, followed.hook.origin.root)
            text = f"needs `{name}`, which lies outside the plugin, so an installed copy lacks it."
            yield followed.problem(spot, text, "Move it into the plugin.", modules=(name,))


def _is_tried(spot: Spot, followed: FollowedHook) -> bool:
    """Whether the line allows for failing."""
    line = "".join(followed.does.texts[spot.path].split("\n")[spot.line - 1 : spot.line])
    return bool(re.search(r"\|\||2>|\bif ", line))


def _missing_programs(followed: FollowedHook) -> Iterator[Problem]:
    """Nothing builds a plugin once it is installed, unless its own hook does."""
    does, origin, files = followed.does, followed.hook.origin, followed.context.files
    for path, spot in does.started.items():
        name = os.path.basename(path)
        if not name.endswith(SCRIPT_ENDINGS) or files.exists(path) or not is_within(path, origin.root):
            continue
        if _is_tried(spot, followed) or re.search(_INSTALLS, followed.code):
            continue
        is_unbuilt = origin.plugin and not does.keeps_state and not re.search(r"\bbuild\b|tsc", followed.code)
        if is_unbuilt or (not does.keeps_state and _is_absent(path, origin.root, followed.context)):
            text = f"runs `{os.path.relpath(path, origin.root)}`, which doesn't exist, so that step fails."
            yield followed.problem(spot, text, "Ship the file, or correct its path.", modules=(name,))


def wrapped_scripts(followed: FollowedHook) -> list[Script]:
    """The programs that a hook's shell script always starts, unless it sees to their packages itself."""
    does, own = followed.does, scripts_of(followed.hook, followed.context)
    if not own or not does.started or re.search(rf"{_INSTALLS}|\buvx? |venv|\bbun\b", followed.code):
        return []
    return [
        own[0]._replace(path=path, interpreter=does.languages[path])
        for path, spot in does.started.items()
        if path in does.languages and not _is_tried(spot, followed)
    ]


def missing_imports(runner: Runner, context: Context, wrapped: Iterable[Script] = ()) -> Iterator[Problem]:
    for script in (*scripts_of(runner, context), *wrapped):
        if script.interpreter != "" and (source := source_of(script, context)):
            language = language_of(script, source)
            imports = imports_from(source, language, context)
            unfound = [each for each in imports if not each.file]
            own = [each for each in unfound if _is_authors(each, source, language, context)]
            needs = _Needs(runner, script, context)
            yield from needs.files(own, language)
            yield from needs.unpublished(imports)
            packages = [each for each in unfound if each not in own]
            if language == "node":
                yield from needs.node_packages(packages)
                yield from needs.endings(imports)
            elif language == "python" and re.search(_NO_DEPENDENCIES, source.text):
                yield from needs.inline_packages(packages)
            elif language == "python" and not re.search(
                r"\buvx? |venv|# /// script", runner.command + source.text
            ):
                yield from needs.python_packages(packages)


def _is_authors(wanted: Import, script: Source, language: str, context: Context) -> bool:
    """Whether it names a file of the author's own: by a relative path, or in a package beside the script."""
    if wanted.module.startswith(".") or language != "python":
        return wanted.module.startswith(".")
    package, _, rest = wanted.module.partition(".")
    folder = os.path.join(os.path.dirname(script.path), package)
    is_package = (
        rest and package not in sys.stdlib_module_names and context.files.is_file(f"{folder}/__init__.py")
    )
    # A script may put another package of that name first on its search path.
    looks_further = re.search(r"sys\.path.*(?:parent\.parent|parents|\.\.|/ ?[\"']|join)", script.text)
    return (
        bool(is_package)
        and not looks_further
        and not context.files.is_folder(os.path.join(folder, *rest.split(".")))
    )


def _is_absent(path: str, root: str, context: Context) -> bool:
    """What a build or an install makes may be there by the time the hook runs."""
    if context.files.exists(path) or not is_within(path, root):
        return False
    folders = os.path.relpath(path, root).split(os.sep)
    return (BUILT | VENDORED).isdisjoint(folders) and not is_ignored(context.files, path, root)


class _Needs:
    def __init__(self, runner: Runner, script: Script, context: Context) -> None:
        self._runner, self._script, self._context, self._root = runner, script, context, runner.origin.root

    def _problem(self, unmet: list[Import], why: str, cure: str, severity: Severity | None = None) -> Problem:
        first, kind = unmet[0], self._runner.kind
        script = os.path.basename(first.importer.path)
        modules = tuple(dict.fromkeys(each.module for each in unmet if each.importer is first.importer))
        text = f"Line {first.line} of `{script}` imports {named(modules)}, {why}, "
        text += f"so this {kind} fails as it starts."
        if self._script.optional or self._script.silenced:
            severity = Severity.INFO if severity is Severity.INFO else Severity.WARNING
        return Problem(self._runner.place, text, cure, severity=severity, script=script, modules=modules)

    def files(self, imports: list[Import], language: str) -> Iterator[Problem]:
        def is_made_later(each: Import) -> bool:
            folder = os.path.dirname(each.importer.path)
            return not (BUILT | VENDORED).isdisjoint(each.module.split("/")) or (
                language != "python"
                and is_ignored(self._context.files, os.path.normpath(f"{folder}/{each.module}"), self._root)
            )

        if unmet := [each for each in imports if not is_made_later(each)]:
            severity = Severity.WARNING if language == "python" else Severity.ERROR
            yield self._problem(unmet, "which isn't there", "Ship the file, or correct its path.", severity)

    def unpublished(self, imports: list[Import]) -> Iterator[Problem]:
        """A plugin is installed from what git holds."""
        files, runner, root = self._context.files, self._runner, self._root
        if not runner.origin.plugin or self._context.variables is not None:
            return
        repository = self._context.once(("repository", root), lambda: find_repository(files, root))

        def is_left_out(path: str | None) -> bool:
            if not path or not repository:
                return False
            return is_ignored(files, path, repository.root) and not is_tracked(files, path, repository)

        paths = [path for path in (self._script.path, *(each.file for each in imports)) if is_left_out(path)]
        if paths and not is_left_out(runner.document.path) and not self._installs_its_own():
            name = os.path.relpath(paths[0] or root, root)
            text = f"This {runner.kind} needs `{name}`, which git ignores, so an installed copy lacks it."
            yield Problem(runner.place, text, "Commit it, or bundle it.", modules=(name,))

    def endings(self, imports: list[Import]) -> Iterator[Problem]:
        """Unlike `require`, Node's `import` adds no ending to a path."""
        if re.search("--(?:import|loader|experimental)|NODE_OPTIONS", str(self._runner.fields)):
            return
        unmet = [
            each
            for each in imports
            if each.file
            and os.path.basename(each.file) != os.path.basename(each.module.partition("?")[0])
            and each.importer.path.endswith((".js", ".mjs"))
            and re.match(r"(?:import|export|\} from) (?!.*require\()", each.importer.line(each.line))
        ]
        if unmet:
            yield self._problem(unmet, "but `import` needs the file's whole name", "Add its ending.")

    def inline_packages(self, imports: list[Import]) -> Iterator[Problem]:
        """uv gives a script with its own metadata only what that lists."""
        unmet = self._third_party(imports)
        if unmet and re.search(r"\buv run (?!.*--with)", self._runner.command):
            yield self._problem(unmet, "which its `dependencies` don't list", "List it there.")

    def _third_party(self, imports: list[Import]) -> list[Import]:
        unmet = (each for each in imports if each.module.partition(".")[0] not in sys.stdlib_module_names)
        return [each for each in unmet if not self._may_be_shipped(each)]

    def node_packages(self, imports: list[Import]) -> Iterator[Problem]:
        unmet = [
            each
            for each in imports
            if (name := _package_of(each.module)) and not self._is_installed(name, each)
        ]
        if not unmet or self._installs_its_own():
            return
        undeclared = [each for each in unmet if not self._declaring(each)]
        if not self._runner.origin.plugin:
            if undeclared and self._runner.project:
                yield self._problem(
                    undeclared, "which no `package.json` lists", "Add it to one, or bundle it."
                )
            return
        lockfiles = self._context.client.plugins.lockfiles
        cure = (
            f"List it in a `package.json` in the plugin's root, and ship {named(lockfiles, 'or')} beside it."
        )
        if not any(self._context.files.is_file(os.path.join(self._root, name)) for name in lockfiles):
            yield self._problem(unmet, "which the client installs only from a lockfile", cure)
        elif undeclared and not self._is_locked(undeclared[0], lockfiles):
            yield self._problem(undeclared, "which no `package.json` lists", cure)

    def _is_installed(self, package: str, each: Import) -> bool:
        folders = lineage(os.path.dirname(each.importer.path))
        return any(
            self._context.files.is_folder(os.path.join(folder, "node_modules", package)) for folder in folders
        )

    def _declaring(self, each: Import) -> bool:
        folders = (folder for folder in lineage(each.importer.path) if is_within(folder, self._root))
        return any(
            f'"{_package_of(each.module)}"' in self._text(folder, "package.json") for folder in folders
        )

    def _is_locked(self, each: Import, lockfiles: tuple[str, ...]) -> bool:
        return any(f'{_package_of(each.module)}"' in self._text(self._root, name) for name in lockfiles)

    def _text(self, folder: str, name: str) -> str:
        with suppress(Unreadable):
            return self._context.files.read(os.path.join(folder, name)).decode("utf-8", "replace")
        return ""

    def python_packages(self, imports: list[Import]) -> Iterator[Problem]:
        """Nothing installs a plugin's Python packages. A project has its own environment."""
        unmet = self._third_party(imports)
        if not unmet or not (self._runner.origin.plugin or self._runner.project) or self._installs_its_own():
            return
        folders = (folder for folder in lineage(unmet[0].importer.path) if is_within(folder, self._root))
        is_listed = any(
            self._context.files.is_file(f"{folder}/{name}") for folder in folders for name in _PYTHON_LISTS
        )
        if self._runner.origin.plugin or not is_listed:
            why = "which is neither shipped nor part of Python"
            cure = "Ship it, or name it in the script's own metadata and start that with `uv run`."
            problem = self._problem(unmet, why, cure, Severity.INFO if is_listed else None)
            problem.text = problem.text.removesuffix("as it starts.") + "wherever that isn't installed."
            yield problem

    def _may_be_shipped(self, each: Import) -> bool:
        """A script that changes its search path may find a module anywhere."""
        source = source_of(self._script, self._context)
        if "sys.path" in each.importer.text or (source and "sys.path" in source.text):
            return True
        return self._context.files.is_folder(
            os.path.join(os.path.dirname(each.importer.path), *each.module.split("."))
        )

    def _installs_its_own(self) -> bool:
        """Whether some hook beside it installs packages, or says where they are."""

        def search() -> bool:
            configs = (
                each for each in self._context.inventory.hook_configs if each.origin.root == self._root
            )
            hooks = [
                hook for config in configs for hook in config.hooks if hook.event in ("SessionStart", "Setup")
            ]
            scripts = (script.path for hook in hooks for script in scripts_of(hook, self._context))
            sources = (source_at(path, self._context) for path in scripts if path)
            texts = [*(hook.command or "" for hook in hooks), *(source.text for source in sources if source)]
            return any(re.search(_INSTALLS, text) for text in texts)

        return bool(re.search(_INSTALLS, str(self._runner.fields))) or self._context.once(
            ("installs", self._root), search
        )


def _package_of(module: str) -> str | None:
    name = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
    return name if name not in _NODE_MODULES and re.fullmatch(r"(?:@[\w.-]+/)?\w[\w.-]*", name) else None
