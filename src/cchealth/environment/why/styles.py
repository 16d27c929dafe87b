"""The step that only an output style has."""

from cchealth.environment.why.results import Stage, TraceStep
from cchealth.environment.why.skills import passed, stopped
from cchealth.model.components import OutputStyle
from cchealth.model.session import Session


def style_step(session: Session, style: OutputStyle) -> TraceStep:
    chosen = session.style and session.style.own
    if chosen is style:
        cause = "Its plugin forces it" if style.forced else "`outputStyle` chooses it"
        return passed(Stage.LISTED, f"{cause}, so the model is sent its text.")
    if chosen and chosen.forced:
        text = f"The plugin `{chosen.origin.plugin}` forces the style `{chosen.name}`, and only one is used."
        return stopped(
            Stage.LISTED,
            "not-chosen",
            text,
            "Disable that plugin.",
            chosen.document.place("force-for-plugin"),
        )
    asked = session.settings.values.get("outputStyle")
    text = (
        f"`outputStyle` is `{asked}`, which is not its exact name." if asked else "No `outputStyle` is set."
    )
    cure = f"Set `outputStyle` to `{style.name}`."
    return stopped(Stage.LISTED, "not-chosen", text, cure, session.settings.place("outputStyle"))
