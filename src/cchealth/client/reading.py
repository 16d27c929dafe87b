"""Where versions read the same file differently. versions.json has the older ways."""

from typing import NamedTuple


class ReadingFacts(NamedTuple):
    # Whether the second, lenient reading of frontmatter also quotes values on lines that end in CRLF.
    mends_crlf_frontmatter: bool = True
    # Whether the listing has a space for a line break or an invisible character, and escapes `<` and `>`.
    cleans_descriptions: bool = True
    cleans_plugin_workflows: bool = True
    # What may follow an import's path, as at the end of a sentence.
    import_punctuation: str = ".,;:!?)]}"
    # A version that doesn't also lacks the built-in plugin whose option chooses the instruction files.
    reads_agents_md: bool = True
    read_denials_drop_instructions: bool = True
    # Whether a plugin still loads with a wrong type under `author`, `keywords` and the like.
    drops_bad_descriptive_keys: bool = True
    # Commands and agents below a folder of this name don't load.
    unsearched_folder: str = "node_modules"
    # Whether an entry has its frontmatter `name` in brackets, where that differs from its folder's.
    lists_labels: bool = True
    # Whether an added folder's skill whose name is taken becomes `folder:name`. Else it is lost.
    renames_added_skills: bool = True
    # Whether rules wait for approval where the `.claude` folder as a whole is linked from elsewhere.
    asks_about_linked_folder: bool = True
