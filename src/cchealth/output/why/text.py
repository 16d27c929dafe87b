"""`why` for a terminal: a line a step."""

from cchealth.environment.why.results import Stage, StepOutcome, Trace, Why
from cchealth.files.display import familiar
from cchealth.output.terminal import Terminal
from cchealth.syntax.wording import named

_MARKS = {
    StepOutcome.PASSED: ("ok", "green"),
    StepOutcome.STOPPED: ("STOP", "red"),
    StepOutcome.CAUTION: ("note", "yellow"),
}
_HANG = 18


def render(result: Why, out: Terminal, home: str) -> str:
    for note in result.notes:
        out.paragraph(note, lead=("note: ", "yellow"))
    for match in result.matches:
        out.gap()
        out.line((match.name, "bold"), f" ({match.kind}) ", _verdict(match))
        if match.path:
            out.line((familiar(match.path, result.project, home), "dim"))
        for step in match.steps:
            mark, style = _MARKS[step.outcome]
            out.paragraph(step.text, 2, lead=(f"{mark:<6}{step.stage:<10}", style))
            if step.path:
                out.line(" " * _HANG, (f"{familiar(step.path, result.project, home)}:{step.line}", "cyan"))
            if step.cure:
                out.paragraph(step.cure, _HANG, "bold")
        if match.text:
            out.paragraph(match.text, 2, "dim", lead="The model reads: ")
    return out.text()


def no_match(result: Why) -> str:
    names = named(result.suggestions, "or")
    hint = f"Did you mean {names}?" if names else "`cchealth loaded` lists what there is."
    if "(" in result.name:
        hint = "For a tool call, ask `cchealth would`."
    return f"nothing here is named `{result.name}`. {hint}"


def _verdict(match: Trace) -> tuple[str, str]:
    stop = next((step for step in match.steps if step.outcome is StepOutcome.STOPPED), None)
    if stop and stop.stage is Stage.CHECKED and match.kind == "hook":
        return f"doesn't do what it says: {stop.cause}", "red"
    return (f"is held back: {stop.cause}", "red") if stop else ("works", "green")
