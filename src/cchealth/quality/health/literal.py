"""`--rubric literal`: the checks that it takes to the letter, where the default goes by their purpose."""

import os
import re

from cchealth.analysis.mentions import file_mentions
from cchealth.analysis.scripts import scripts_of
from cchealth.model.components import HookConfig
from cchealth.quality.answers import PASSED, UNWEIGHED, Answer, fail
from cchealth.quality.health import definitions
from cchealth.quality.health.definitions import AGENT_OPENING, USAGE, is_kebab
from cchealth.quality.health.evidence import RuleEvidence, ScoredRule, failure
from cchealth.quality.health.hooks import unless_found
from cchealth.quality.reading import ComponentReading
from cchealth.syntax.scalars import as_list, as_strings, as_text

_SKILL_LENGTH, _PROMPT_LENGTH = 200, 100
_ROOT_VARIABLE = "${CLAUDE_PLUGIN_ROOT}"
_USAGE_OR_EXAMPLES = re.compile(rf"{USAGE.pattern}|example|例|예시|예제|ejemplo|exempl|beispiel|пример")
_RELATED = re.compile(r"related|see also|関連|相关|관련")


def location(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    kind, (folder, file) = reading.component.kind, os.path.split(reading.component.path)
    if kind == "skill":
        right = "skills/<name>/SKILL.md"
        in_place = file == "SKILL.md" and os.path.basename(os.path.dirname(folder)) == "skills"
    else:
        right = f"{kind}s/<name>.md"
        in_place = os.path.basename(folder) == f"{kind}s"
    return PASSED if in_place else fail(f"It is not at `{right}`.", "Move it there.")


def yaml(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    return definitions.unparsed(reading.document, if_repaired=fail) or PASSED


def name(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    if is_kebab(written := as_text(reading.document.fields.get("name"))):
        return PASSED
    problem = "`name` is not kebab-case." if written else "There is no `name`."
    return fail(problem, "Set `name`, in lower case with hyphens.")


def triggers(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    phrases = set(as_strings(as_list(reading.document.fields.get("triggers")))) - {""}
    if len(phrases) > 1:
        return PASSED
    return fail(f"`triggers` lists {len(phrases)}.", "List two or more phrases under `triggers`.")


def length(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    size = len(reading.body.strip())
    if size >= _SKILL_LENGTH:
        return PASSED
    problem = f"The body has {size} characters, under {_SKILL_LENGTH}."
    return fail(problem, "Write down what the model wouldn't do unprompted.")


def references(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    missing = failure(evidence.found(reading.component, ScoredRule.MISSING_FILE))
    return missing or (PASSED if file_mentions(reading.component, reading.context) else UNWEIGHED)


def system_prompt(reading: ComponentReading, evidence: RuleEvidence) -> Answer | None:
    size = len(reading.body.strip())
    problem = f"The body has {size} characters, under {_PROMPT_LENGTH}."
    return fail(problem, "Tell the agent what to do, step by step.") if size < _PROMPT_LENGTH else None


def sections(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    if any(reading.page.filled_sections(_USAGE_OR_EXAMPLES, 5)):
        return PASSED
    return fail("There is no usage or examples section with content.", "Add `## Usage`.")


def agent_description(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    description = reading.component.description
    if short := definitions.description_too_short(len(description)):
        return short
    if description.startswith(AGENT_OPENING):
        return PASSED
    return fail(f"The description doesn't start “{AGENT_OPENING}”.", definitions.AGENT_DESCRIPTION_CURE)


def tools(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    unknown = evidence.found(reading.component, ScoredRule.UNKNOWN_TOOL)
    if fault := failure(unknown or evidence.noted(reading.component, ScoredRule.UNKNOWN_TOOL)):
        return fault
    if isinstance(reading.document.fields.get("tools"), list):
        return PASSED
    return fail("`tools` is not an array.", "Write `tools: [Read, Grep]`.")


def allowed_tools(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    if "allowed_tools" in reading.document.fields:
        return fail("The key is spelt `allowed_tools`.", "Write `allowed-tools`.")
    return PASSED


def command_description(reading: ComponentReading, evidence: RuleEvidence) -> Answer | None:
    return None if reading.is_described else definitions.UNDESCRIBED


def usage(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    if definitions.has_usage_block(reading.page):
        return PASSED
    return fail("There is no usage section with a code block.", "Add one under `## Usage`.")


def related(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    others = (item for item in reading.context.inventory.skills if item.path != reading.component.path)
    calls = (f"/{name}" for item in others for name in (item.name, item.name.rpartition(":")[2]))
    if any(reading.page.filled_sections(_RELATED, 3)) or any(call in reading.body for call in calls):
        return PASSED
    return fail("It links no related command.", "Name some under `## Related commands`.")


def handlers(config: HookConfig, evidence: RuleEvidence) -> dict[str, Answer]:
    def python(rule: ScoredRule) -> Answer:
        found = [each for each in evidence.found(config, rule) if ".py" in each.arguments.get("script", "")]
        return unless_found(found, any(".py" in str(hook.handler) for hook in with_scripts))

    with_scripts = [hook for hook in config.hooks if scripts_of(hook, evidence.context)]
    path = PASSED if with_scripts else UNWEIGHED
    for hook in with_scripts:
        if _ROOT_VARIABLE not in str(hook.handler):
            problem = f"A `{hook.event}` hook runs a script without `{_ROOT_VARIABLE}`."
            path = fail(problem, "Start the script's path with it.")
    other = next((hook for hook in config.hooks if hook.type != "command"), None)
    problem = f"A `{other.event}` hook has type `{other.type}`." if other else ""
    return {
        "type": fail(problem, 'Use `"type": "command"`.') if other else PASSED,
        "script-syntax": python(ScoredRule.SCRIPT_SYNTAX),
        "script-path": path,
        "script-exists": python(ScoredRule.SCRIPT_MISSING),
    }
