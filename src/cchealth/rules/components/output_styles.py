"""Output styles whose frontmatter has no effect."""

from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.model.components import OutputStyle
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import Reading
from cchealth.syntax.spelling import near_miss


@rule("output-style-field", Severity.WARNING, docs="output-styles#frontmatter")
def output_style_field(style: OutputStyle, context: Context) -> Iterator[Problem]:
    """An output style's frontmatter can't be read, has a misspelt key, or forces the style outside a plugin.

    Without `keep-coding-instructions`, a style replaces the client's own instructions for writing code.

    Bad `.claude/output-styles/terse.md`:
        ---
        keep_coding_instructions: true
        ---
        Answer in one line.
    Good `.claude/output-styles/terse.md`:
        ---
        keep-coding-instructions: true
        ---
        Answer in one line.
    """
    document, known = style.document, context.client.fields.output_style
    if document.reading is Reading.LOST and document.error:
        text = f"The frontmatter has {document.error.problem}, so every field is lost, `name` too."
        yield Problem(document.error_place, text, "Mend the YAML.")
    for key in document.fields:
        if key not in known and (meant := near_miss(key, known)):
            text = f"The client doesn't know `{key}`, so it has no effect."
            yield Problem(document.key_place(key), text, f"Write `{meant}`.", field=key, meant=meant)
    if document.fields.get(key := "force-for-plugin") and not style.origin.plugin:
        text = f"`{key}` works only in a plugin, so this style is not applied by itself."
        cure = "Choose it with `outputStyle` in settings."
        yield Problem(document.key_place(key), text, cure, field=key)
