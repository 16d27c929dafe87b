"""Variables that a hook reads, and that nothing sets."""

import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.scripts import Runner, runners_of
from cchealth.client.constants import PLUGIN_DATA, PLUGIN_ROOT, PROJECT_DIR
from cchealth.client.shapes import one_of
from cchealth.model.components import Hook
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.hooks.commands import texts_of
from cchealth.rules.hooks.contract import has_code
from cchealth.rules.registry import rule
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_strings
from cchealth.syntax.wording import named

# A name made of these words is a guess at the event's data. Any other may be the user's own switch.
_DATA_WORDS = one_of(
    "TOOL FILE FILES FILEPATH FILENAME PATH PATHS PROMPT COMMAND INPUT OUTPUT RESULT RESPONSE EVENT MESSAGE "
    "TRANSCRIPT CWD STDOUT STDERR ARGS ARGUMENTS PARAMS"
)
_FILLER_WORDS = one_of(
    "EDITED EDIT CHANGED MODIFIED WRITTEN WRITE CURRENT LAST TARGET BASH HOOK USER NAME TYPE JSON DATA TEXT "
    "CONTENT USE ID EXIT CODE NOTIFICATION"
)
_BARE_GUESSES = one_of("FILE FILES FILE_PATH FILEPATH FILENAME ARGUMENTS COMMAND PROMPT USER_PROMPT")
_TEMPLATE = r"(?:\{\{ ?|\$\{(?=\w+\.))((?:tool_input|tool_response|tool_name|file_path|filePath)[\w.]*) ?\}"
_NO_EVENT = ("monitor", "language server")
_SETS_UNSEEN = r"(?m)(?:^|[\s;&])(?:source|eval|\.) "
_FOREIGN_FOLDERS = {
    r"(?!CLAUDE_)(?:[A-Z]+_)?PLUGIN_(?:ROOT|DIR)|extensionPath": PLUGIN_ROOT,
    r"(?!CLAUDE_)(?:[A-Z]+_)?PLUGIN_DATA": PLUGIN_DATA,
    r"(?:CODEX|COPILOT|CURSOR|DROID|FACTORY|GEMINI|QWEN)_PROJECT_(?:DIR|ROOT)": PROJECT_DIR,
    r"workspace(?:Folder|Path|Root)": PROJECT_DIR,
}


def own_folder_variable(name: str) -> str | None:
    """The client's variable for the folder that another host calls by this name."""
    return next((own for foreign, own in _FOREIGN_FOLDERS.items() if re.fullmatch(foreign, name)), None)


@rule("hook-variable", Severity.WARNING, docs="hooks#hook-input-and-output")
def hook_variable(subject: Hook | Plugin | SettingsFile, context: Context) -> Iterator[Problem]:
    """A hook reads a variable that the client never sets. The event's data comes as JSON on standard input.

    Nor does it set another host's name for a folder, such as `PLUGIN_ROOT`.
    `${CLAUDE_PLUGIN_ROOT}` in a settings file is an error: the client refuses to run that hook.
    Monitors, language servers and the status line are checked too.
    A helper such as `apiKeyHelper` doesn't even get `CLAUDE_PROJECT_DIR`.

    Bad `.claude/settings.json`:
        {"hooks": {"PostToolUse": [{"hooks": [
          {"type": "command", "command": "wc \\"$CLAUDE_FILE_PATH\\""}
        ]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"PostToolUse": [{"hooks": [
          {"type": "command", "command": "wc \\"$(jq -r .tool_input.file_path)\\""}
        ]}]}}
    """
    for runner in runners_of(subject):
        yield from _in_shell(runner, context)
    if isinstance(subject, Hook) and has_code(subject, context):
        yield from _in_programs(subject, context)


def _in_shell(runner: Runner, context: Context) -> Iterator[Problem]:
    line = " ".join([runner.command, *as_strings(runner.fields.get("args"))])
    if not runner.origin.plugin and isinstance(runner.document, JsonDocument):
        yield from _outside_plugin(line, runner)
    for name in _unset_in(line, context):
        if (own := own_folder_variable(name)) and own not in line:
            text = f"`{name}` is another host's variable, which is never set, so the path leads nowhere."
            yield Problem(runner.place, text, f"Write `${{{own}}}`.", variables=(name,))
    if runner.kind == "hook":
        yield from _placeholders(line, runner, context)
    for script, text in texts_of(runner, context, ("shell",)) if runner.kind not in _NO_EVENT else ():
        if script and runner.origin.plugin and PLUGIN_ROOT not in text:
            yield from _foreign_root(script, f"{line}\n{text}", runner, context)
        # A script that reads its input uses such variables only as a second source.
        if not script or not re.search(r"\$\(cat\b|\bjq\b|stdin|\bread ", text):
            names = _unset_in(text, context)
            yield from _never_set(runner, script, [name for name in names if _is_listed(name, context)], text)
            guesses = [name for name in names if _is_guess(name) and not _is_listed(name, context)]
            yield from _never_set(runner, script, guesses, text)


def _placeholders(line: str, runner: Runner, context: Context) -> Iterator[Problem]:
    """In a hook's own command, which nothing has run before, even `$FILE_PATH` can only be a guess."""
    if found := re.search(_TEMPLATE, line):
        text = f"The client doesn't fill in `{found[1]}`, so the command never gets that value."
        yield Problem(runner.place, text, "Read the JSON on standard input.", variables=(found[1],))
    elif not re.search(rf"{_SETS_UNSEEN}|--arg", line):
        names = [name for name in _unset_in(line, context) if name in _BARE_GUESSES]
        yield from _never_set(runner, "", names, line)


def _foreign_root(script: str, text: str, runner: Runner, context: Context) -> Iterator[Problem]:
    found = re.search(r'(?m)^[^#\n]*?\$\{?(PLUGIN_ROOT)\}?"?/', text.partition("\n")[2])
    if found and not re.search(_SETS_UNSEEN, text) and found[1] in _unset_in(text, context):
        problem = f"`{script}` reads `{found[1]}`, another host's variable, so the path leads nowhere."
        yield Problem(
            runner.place, problem, f"Write `${{{PLUGIN_ROOT}}}`.", script=script, variables=(found[1],)
        )


def _outside_plugin(line: str, runner: Runner) -> Iterator[Problem]:
    if runner.is_helper:
        if found := re.search(rf"\$\{{?({PROJECT_DIR}|{PLUGIN_ROOT})\}}?\"?/", line):
            text = f"`{found[1]}` is not set for this {runner.kind}, so the path leads nowhere."
            yield Problem(runner.place, text, "Start the path with `./` or `~/`.", variables=(found[1],))
        return
    for name in (PLUGIN_ROOT, PLUGIN_DATA):
        if f"${{{name}}}" in line or f"${name}/" in line or f'${name}"/' in line:
            is_refused = runner.kind == "hook" and f"${{{name}}}" in line
            outcome = "the client refuses to run this hook" if is_refused else "the path leads nowhere"
            text = f"`{name}` is set only for a plugin's hooks, so {outcome}."
            cure, severity = "Use `${CLAUDE_PROJECT_DIR}`.", Severity.ERROR if is_refused else None
            yield Problem(runner.place, text, cure, severity=severity, variables=(name,))


def _in_programs(hook: Hook, context: Context) -> Iterator[Problem]:
    """Python and JavaScript."""
    from cchealth.rules.hooks.breaches.followed import followed

    code = followed(hook, context)
    given = {*(context.variables or ()), *context.settings_variables}
    prefixes = context.client.hooks.never_set_prefixes
    unset = (name for name in code.does.variables if name not in given)
    names = [name for name in unset if _is_guess(name) or name.startswith(prefixes)]
    if names and not code.does.reads_input and "stdin" not in code.code:
        text = f"reads {named(names)}, which the client never sets, so it gets an empty value."
        spot, cure = code.does.variables[names[0]], "Read the JSON on standard input."
        yield code.problem(spot, text, cure, defeats=code.is_guard, variables=tuple(names))


def _never_set(runner: Runner, script: str, names: list[str], text: str) -> Iterator[Problem]:
    if not names:
        return
    reads = f"{f'`{script}`' if script else 'The command'} reads {named(names)}"
    problem = f"{reads}, which the client never sets, so it gets an empty value."
    is_folder = names[0].endswith(("_DIR", "_ROOT"))
    cure = (
        "Use `CLAUDE_PLUGIN_ROOT` or `CLAUDE_PROJECT_DIR`."
        if is_folder
        else "Read the JSON on standard input."
    )
    # A command that looks for its files tries other folders too.
    is_one_try = is_folder and re.search(r"(?:\[|test) +(?:! +)?-[fxed] ", text)
    severity = Severity.INFO if is_one_try else None
    yield Problem(runner.place, problem, cure, severity=severity, script=script, variables=tuple(names))


def _unset_in(text: str, context: Context) -> list[str]:
    """The variables that shell text reads with no default, and that neither it nor the settings set."""
    if "$" not in text:
        return []
    code = "\n".join(line for line in text.split("\n") if not line.lstrip().startswith("#"))
    uses = re.findall(r"\$\{?(\w++)(:?-[^}\s])?", code)
    spared = {name for name, default in uses if default} | set(re.findall(r"\b(\w++)=", code))
    spared.update(" ".join(re.findall(r"\b(?:read|for) [\w -]++", code)).split())
    spared.update(context.variables or (), context.settings_variables)
    return list(dict.fromkeys(name for name, _ in uses if name not in spared))


def _is_listed(name: str, context: Context) -> bool:
    hooks = context.client.hooks
    return name in hooks.never_set or name.startswith(hooks.never_set_prefixes)


def _is_guess(name: str) -> bool:
    first, *words = name.split("_")
    is_about_event = not _DATA_WORDS.isdisjoint(words) and (_DATA_WORDS | _FILLER_WORDS).issuperset(words)
    # `CLAUDE_PATH` and `CLAUDE_ARGS` say how to start the client itself.
    is_about_client = words[:1] == ["CODE"] or words in (["PATH"], ["ARGS"], ["COMMAND"])
    return first in ("CLAUDE", "TOOL") and is_about_event and not is_about_client
