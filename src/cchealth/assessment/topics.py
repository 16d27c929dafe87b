"""What takes reading in an assessment: each topic's criterion and cure."""

from cchealth.llm.questions import Topic

BEHAVIOUR = "behaviour"
"""The topic of the behavioural compression axis. It has no heuristic: see `compression.py`."""

TOPICS = {
    "coverage": Topic(
        "The description covers what the body does.",
        "Say in `description` what the body does, in the words that a user would ask with.",
    ),
    "boundaries": Topic(
        "It says what it always does, what it asks about first and what it never does. There is no quota.",
        "Say what it always does, what it asks about first and what it never does.",
    ),
    "confirmation": Topic(
        "Each risky action has an approval gate that says when to stop and what to ask.",
        "Name each action that needs approval, and the question to ask before it.",
    ),
    "depth": Topic(
        "It holds knowledge that can be acted on: rules, thresholds, commands or worked cases.",
        "Write down what a capable newcomer would get wrong: rules, thresholds, commands or a worked case.",
    ),
    "workflow": Topic(
        "Its workflow can be carried out: it has inputs, decisions and a check of completion.",
        (
            "Give the steps in order, with what they start from, "
            "where they branch and how to tell that they are done."
        ),
    ),
    "interface": Topic(
        "It states its inputs and its outputs.",
        "Say what it needs to start, and what it hands back in what form.",
    ),
}
SAME_BEHAVIOUR = Topic(
    "A model that follows it would act as one that follows the `earlier` text. Answer `warn` only if that "
    "depends on a file that isn't shown.",
    "Restore the instructions that were lost.",
)
