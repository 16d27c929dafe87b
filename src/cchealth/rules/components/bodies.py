"""The files, skills and agents that a body refers to."""

import os
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.mentioned_components import MentionedAs, is_unknown_delegate
from cchealth.analysis.mentioned_files import FileMention
from cchealth.analysis.mentions import component_mentions, file_mentions
from cchealth.changes.edit import Edit, Replace
from cchealth.files.system import lineage
from cchealth.model.components import Agent, Skill
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.wording import counted

_CONSEQUENCES = {
    MentionedAs.PRELOAD: "the agent starts without it",
    MentionedAs.FORK: "the skill runs in a general-purpose agent instead",
    MentionedAs.CALL: "the call fails",
    MentionedAs.NAME: "whoever follows this finds nothing",
}


@rule("missing-file", Severity.WARNING, docs="skills#add-supporting-files", fixes=True)
def missing_file(component: Skill | Agent, context: Context) -> Iterator[Problem]:
    """A body links to a file, or names a reference or a script of its own, that isn't there.

    `${CLAUDE_SKILL_DIR}` and `${CLAUDE_PLUGIN_ROOT}` are expanded. Placeholders, examples, paths in
    the user's project and files to be created are left alone. The fix mends wrong letter case, which
    works on macOS and Windows and fails on Linux.

    Both `skills/brew/references/water.md`:
        Use soft water.
    Bad `skills/brew/SKILL.md` (plain skill):
        Read [the notes](references/Water.md) first.
    Good `skills/brew/SKILL.md` (plain skill):
        Read [the notes](references/water.md) first.
    """
    by_gap: dict[str, list[FileMention]] = {}
    for mention in file_mentions(component, context):
        if mention.respelled:
            text = f"`{mention.written}` differs in letter case from the file, so it isn't found on Linux."
            step = Replace(component.path, mention.span, mention.rewritten)
            edit = Edit("Match the file's letter case", (step,), safe=True)
            yield Problem(mention.place, text, f"Write `{mention.respelled}`.", edit, file=mention.written)
        elif not mention.exists:
            gaps = (path for path in lineage(mention.path) if not context.files.exists(path))
            by_gap.setdefault(min(gaps, key=len, default=mention.path), []).append(mention)
    for gap, (first, *others) in by_gap.items():
        if others:
            folder, cure = os.path.basename(gap), "Add the folder, or correct or remove the paths."
            text = (
                f"There is no folder `{folder}`, so the model can't reach `{first.written}` "
                f"or {counted(len(others), 'other file')} named here."
            )
            yield Problem(first.place, text, cure, folder=folder, file=first.written)
        else:
            is_script = os.path.splitext(first.path)[1] in (".py", ".sh", ".js", ".mjs", ".cjs", ".ps1")
            text = f"`{first.written}` doesn't exist, so the model can't {'run' if is_script else 'read'} it."
            cure = "Add the file, or correct or remove the path."
            yield Problem(first.place, text, cure, file=first.written)


@rule("missing-component", Severity.WARNING, docs="sub-agents#preload-skills-into-subagents")
def missing_component(component: Skill | Agent, context: Context) -> Iterator[Problem]:
    """A skill or agent that is called, forked to (`agent`) or preloaded (`skills`) doesn't exist.

    A name counts as missing if its plugin is in view and lacks it, or if it is a path or a near miss.
    Any other may be installed elsewhere, which only `cchealth env` can tell, so an order to use an
    agent that is not in view is advice. In `agent`, a plugin's
    agent needs its plugin's prefix, even within that plugin.

    Both `.claude/skills/brew/SKILL.md` (plain skill):
    Bad `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        skills: skills/brew
        ---
        Taste it.
    Good `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        skills: brew
        ---
        Taste it.
    """
    for mention in component_mentions(component, context):
        if mention.missing:
            noun = "skill, command or agent" if mention.kind == "component" else mention.kind
            name, meant = mention.written, mention.meant
            text = f"No {noun} is named `{name}`, so {_CONSEQUENCES[mention.use]}."
            cure = "Give its name, not its path." if "/" in name else "Correct the name, or add it."
            yield Problem(mention.place, text, f"Write `{meant}`." if meant else cure, name=name)
        elif is_unknown_delegate(mention, context):
            text = f"No agent here is named `{mention.written}`, so the call may fail."
            cure = "Correct the name, add the agent, or say which plugin brings it."
            yield Problem(mention.place, text, cure, severity=Severity.INFO, name=mention.written)


@rule("manual-only-call", Severity.WARNING, docs="skills#control-who-invokes-a-skill")
def manual_only_call(component: Skill | Agent, context: Context) -> Iterator[Problem]:
    """A skill with `disable-model-invocation` is preloaded, or the model is told to call it.

    Only a person can start such a skill.

    Both `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        skills: brew
        ---
        Taste it.
    Bad `.claude/skills/brew/SKILL.md`:
        ---
        description: Brews tea
        disable-model-invocation: true
        ---
        Boil the water.
    Good `.claude/skills/brew/SKILL.md`:
        ---
        description: Brews tea
        ---
        Boil the water.
    """
    for mention in component_mentions(component, context):
        if (
            isinstance(mention.target, Skill)
            and mention.target.manual_only
            and mention.use is not MentionedAs.NAME
        ):
            text = f"`{mention.written}` has `disable-model-invocation`, so {_CONSEQUENCES[mention.use]}."
            cure = "Remove that field, or have the user run the skill."
            yield Problem(mention.place, text, cure, name=mention.written)
