"""Hooks that run, and then don't keep to what the client sends and accepts."""

from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.scripts import runner_of, scripts_of, source_of
from cchealth.model.components import Hook, McpServer
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.shell import is_simple


def has_code(hook: Hook, context: Context) -> bool:
    """A program from the `PATH` with plain arguments leaves nothing to follow."""
    command = hook.command or ""
    is_opaque = is_simple(command) and command.partition(" ")[0] not in ("jq", "echo", "exit")
    return bool(command) and (not is_opaque or "args" in hook.handler or _has_script(hook, context))


def _has_script(subject: Hook | McpServer, context: Context) -> bool:
    return any(
        (source := source_of(script, context)) and source.text for script in scripts_of(subject, context)
    )


@rule("hook-input", Severity.WARNING, docs="hooks#hook-input-and-output")
def hook_input(hook: Hook, context: Context) -> Iterator[Problem]:
    """A hook reads a field that its event never sends, so a guard lets everything through.

    The JSON on standard input is followed through shell, jq, Python and JavaScript. A script that also
    tries the right field, or serves another event that has this one, is left alone.

    Bad `.claude/settings.json`:
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
          {"type": "command", "command": "if jq -r .command | grep -q coffee; then exit 2; fi"}
        ]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
          {"type": "command", "command": "if jq -r .tool_input.command | grep -q coffee; then exit 2; fi"}
        ]}]}}
    """
    if has_code(hook, context):
        from cchealth.rules.hooks.breaches import followed, reads

        yield from reads.absent_fields(followed.followed(hook, context))


@rule("hook-output", Severity.WARNING, docs="hooks#json-output")
def hook_output(hook: Hook, context: Context) -> Iterator[Problem]:
    """A hook prints JSON that the client rejects or ignores, and the action goes ahead as if it had not.

    `hookSpecificOutput` needs the `hookEventName`. `permissionDecision` and `additionalContext` count only
    inside it, `decision` is `block` or `approve`, and no other text may come first. Nor does the client
    wait for the answer of an `async` hook.

    Both `.claude/settings.json`:
        {"hooks": {"PreToolUse": [{"matcher": "WebFetch", "hooks": [
          {"type": "command", "command": "sh \\"$CLAUDE_PROJECT_DIR/hooks/offline.sh\\""}
        ]}]}}
    Bad `hooks/offline.sh`:
        echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'
    Good `hooks/offline.sh`:
        echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
    """
    if has_code(hook, context):
        from cchealth.rules.hooks.breaches import followed, replies

        yield from replies.wasted_output(followed.followed(hook, context))


@rule("hook-text-unseen", Severity.WARNING, docs="hooks#exit-code-output")
def hook_text_unseen(hook: Hook, context: Context) -> Iterator[Problem]:
    """A hook prints text for the model, where the model never sees it.

    Plain output is sent only on `SessionStart`, `UserPromptSubmit` and `UserPromptExpansion`. After exit
    code 2 the model gets standard error alone. A line that only reports progress is left alone.

    Both `.claude/settings.json`:
        {"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [
          {"type": "command", "command": "sh \\"$CLAUDE_PROJECT_DIR/hooks/remind.sh\\""}
        ]}]}}
    Bad `hooks/remind.sh`:
        echo 'Remember to log it.'
    Good `hooks/remind.sh`:
        echo '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Log it."}}'
    """
    if has_code(hook, context):
        from cchealth.rules.hooks.breaches import followed, unseen

        yield from unseen.unseen_text(followed.followed(hook, context))


@rule("hook-guard-exit", Severity.WARNING, docs="hooks#exit-code-output")
def hook_guard_exit(hook: Hook, context: Context) -> Iterator[Problem]:
    """Only exit code 2 blocks. A guard that finds what it looks for and exits with 1 lets the action through.

    So does one whose exit code `|| true` or a later `exit 0` throws away, and one on `PostToolUse`, when
    the command has already run.

    Bad `.claude/settings.json`:
        {"hooks": {"PreToolUse": [{"hooks": [
          {"type": "command", "command": "if grep -q coffee; then echo Blocked >&2; exit 1; fi"}
        ]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"PreToolUse": [{"hooks": [
          {"type": "command", "command": "if grep -q coffee; then echo Blocked >&2; exit 2; fi"}
        ]}]}}
    """
    if has_code(hook, context):
        from cchealth.rules.hooks.breaches import endings, followed

        yield from endings.exit_that_passes(followed.followed(hook, context))


@rule("hook-stop-loop", Severity.WARNING, docs="hooks#stop")
def hook_stop_loop(hook: Hook, context: Context) -> Iterator[Problem]:
    """A `Stop` hook blocks and never reads `stop_hook_active`, so it can keep a turn from ending.

    Each block costs another request, until the client gives up. A script that writes a file or reads
    the transcript may have its own way out, and is left alone.

    Both `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "sh \\"$CLAUDE_PROJECT_DIR/hooks/rinse.sh\\""}
        ]}]}}
    Bad `hooks/rinse.sh`:
        echo 'Rinse the pot.' >&2
        exit 2
    Good `hooks/rinse.sh`:
        [ "$(jq .stop_hook_active)" = true ] && exit 0
        echo 'Rinse the pot.' >&2
        exit 2
    """
    if has_code(hook, context):
        from cchealth.rules.hooks.breaches import endings, followed

        yield from endings.endless_block(followed.followed(hook, context))


@rule("script-import", Severity.WARNING, docs="plugins-reference#plugin-caching-and-file-resolution")
def script_import(subject: Hook | McpServer, context: Context) -> Iterator[Problem]:
    """The script of a hook or a server imports or sources something that isn't shipped.

    A missing JavaScript file is an error. The client installs a plugin's Node packages only from
    an npm or Bun lockfile, and no Python packages at all. An import in a function or a `try` is left alone.

    Both `.claude/settings.json`:
        {"hooks": {"SessionStart": [{"hooks": [
          {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/hooks/menu.sh\\""}
        ]}]}}
    Both `hooks/menu.sh`:
        source "$(dirname "$0")/blends.sh"
    Bad `blends.sh`:
        echo Oolong
    Good `hooks/blends.sh`:
        echo Oolong
    """
    if _has_script(subject, context):
        from cchealth.rules.hooks.breaches import followed, needs

        code = followed.followed(subject, context) if isinstance(subject, Hook) else None
        yield from needs.missing_imports(
            runner_of(subject), context, needs.wrapped_scripts(code) if code else ()
        )
        if code:
            yield from needs.missing_sources(code)
