"""What `--judge` asks a model, in place of the offline reading of substance."""

from collections.abc import Mapping

from cchealth.llm.questions import FAIL, PASS, Verdict
from cchealth.quality.substance.results import Substance, Weakness
from cchealth.quality.substance.weigh import EXACT_CURE, REASONS_CURE

CRITERIA = {
    "nothing-exact": "It is specific to its job: it gives commands, files, fields, numbers or facts that a "
    "capable model would lack or get wrong, or hands over to a script. Being short is no fault.",
    "no-reasons": "It says how and why: steps to follow, with their conditions, limits and reasons.",
    "filler": "Little of it is a filled-in template, lists of topics, talk about itself, textbook material, "
    "or text that could be pasted into any other component.",
}
_CURES = {
    "nothing-exact": EXACT_CURE,
    "no-reasons": REASONS_CURE,
    "filler": "Cut what a capable model knows already, and what isn't about this job.",
}


def as_judged(offline: Substance, verdicts: Mapping[str, Verdict]) -> Substance:
    """The model sees one component, so what that shares with its siblings still counts as it did."""
    if not verdicts.keys() >= CRITERIA.keys():
        return offline
    weaknesses = [each for each in offline.weaknesses if each.id == "template"]
    at_stake = (1 - sum(each.share for each in weaknesses)) / len(CRITERIA)
    for name, criterion in CRITERIA.items():
        status, evidence, _ = verdicts[name]
        if status != PASS:
            share = round(at_stake if status == FAIL else at_stake / 2, 3)
            weaknesses.append(Weakness(name, share, evidence or f"It fails this: {criterion}", _CURES[name]))
    value = max(0.0, round(1 - sum(each.share for each in weaknesses), 2))
    weaknesses.sort(key=lambda each: -each.share)
    return offline._replace(value=value, weaknesses=tuple(weaknesses), model_judged=True)
