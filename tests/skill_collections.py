"""Small skill collections for the assessment's tests."""

from trees import build

import cchealth

KNOWLEDGE = """# Water

- Heat soft water to 80 degrees for green leaves, because boiling water makes them bitter.
- Black leaves take a rolling boil and four minutes in a warmed pot.
- Weigh two grams for every hundred millilitres; spoons vary too much between leaf sizes.
- Discard water that has boiled twice, since it has lost its oxygen and tastes flat.
- Rinse pressed cakes for ten seconds before the first real infusion.
- Shorten the second infusion by a third, then lengthen each later one slightly.
"""
METHOD = """\
- The `scale` is the only way to measure the leaves (a spoon is off by a third), so it is never to be skipped.
- If the `kettle` has been on the boil, the water is too hot for the leaves (it scalds them); let it stand.
- The `timer` is set as the water meets the leaves, because a late start is what makes it bitter (not heat).
- The `lid` is on for all the time that the leaves are in water (it holds the heat), unless they are green.
- If the `chart` has no row for the leaves, then tea is to be made as the nearest one is (and not by guess).
- The `strainer` is only for broken leaves (whole ones sink); otherwise it is skipped, since it cools the tea.
- If the `timer` is missed, the leaves are not steeped again (they are spent); the tea is made anew instead.
"""
SHARED = {
    "_common/GIT_GUIDELINES.md": (
        "# Git\n\nWrite each commit subject in the imperative, under fifty characters long.\n"
    ),
    "_common/HANDOFF.md": (
        "# Handoff\n\nEvery handoff names the step, the agent, a summary and the next action.\n"
    ),
    "_common/OPERATIONAL.md": (
        "## Journal\n\nKeep lasting lessons in your own journal.\n\n"
        "## Activity Log\n\nAppend one row after every task.\n"
    ),
}


def nexus_skill(name, source, target):
    """One that earns every point, in the newer spelling."""
    own, sender, receiver = name.title(), source.title(), target.title()
    return f"""---
name: {name}
description: Prepares leaves and water for a tasting. Use when tea has to be brewed.
---

<!--
CAPABILITIES_SUMMARY:
- brewing: Steep leaves at the right heat
- timing: Stop each infusion on time

COLLABORATION_PATTERNS:
- {sender} -> {own}: the order
- {own} -> {receiver}: the filled pot

BIDIRECTIONAL_PARTNERS:
- INPUT: {sender} (orders, wishes), User
- OUTPUT: {receiver} (pots)
-->

# {own}

Turns an order into a pot that is ready to pour.

## Trigger Guidance

Use it when an order names the leaves.

## Core Contract

Deliver one pot for each order taken.

## Boundaries

### Always

- Warm the pot before filling it.

### Ask First

- Opening a sealed tin of rare leaves.

### Never

- Reuse yesterday's water.

## Workflow

1. Read the order and weigh the leaves.
2. If the leaves are green, let the water cool.
3. Verify the colour against the chart.

{METHOD}
## Output Requirements

Report the leaves, heat and time used.

## Collaboration

**Receives:** {sender} (the order with its wishes)
**Sends:** {receiver} (the pot and its notes)

## Reference Map

Read `reference/water.md` before heating anything.

## Operational

- Note lasting lessons in `.agents/{name}.md`.
- Add one row to `.agents/PROJECT.md` after each task.
- Commit as `_common/GIT_GUIDELINES.md` says.

## AUTORUN Support

Take the task from `_AGENT_CONTEXT`, and finish by returning `_STEP_COMPLETE`.

## Nexus Hub Mode

Return every result as `NEXUS_HANDOFF`, laid out in `_common/HANDOFF.md`.
"""


def ring(*names):
    """The files of a sound collection in which each skill hands work to the next."""
    names = names or ("brew", "pour", "taste")
    rows = "".join(f"| **{name.title()}** | Does its part |\n" for name in names)
    files = {**SHARED, "_common/BOUNDARIES.md": f"# Roster\n\n| Agent | Role |\n|---|---|\n{rows}"}
    for index, name in enumerate(names):
        files[f"{name}/SKILL.md"] = nexus_skill(name, names[index - 1], names[(index + 1) % len(names)])
        files[f"{name}/reference/water.md"] = KNOWLEDGE
    return files


def changed(files, path, old, new):
    assert old in files[path]
    return {**files, path: files[path].replace(old, new)}


def assessed(root, files=None, name="brew", **options):
    result = cchealth.assess(build(root, files or {}), **options)
    return next(skill for skill in result.skills if skill.name == name)


def item(skill, name):
    return next(each for part in skill.parts for each in part.items if each.id == name)
