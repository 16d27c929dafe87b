"""How much the client reads, and where it stops."""

from typing import NamedTuple

from cchealth.client.shapes import one_of


class Limits(NamedTuple):
    import_hops: int = 4
    memory_lines: int = 200
    memory_characters: int = 25_000
    project_slug_length: int = 200
    hook_output_characters: int = 10_000
    agent_name_characters: int = 256
    # The client skips a larger file. The first holds for a SKILL.md outside plugins.
    skill_bytes: int = 1_000_000
    component_bytes: int = 1024 * 1024
    workflow_bytes: int = 512 * 1024
    # An import loads only with one of these endings, or with none.
    text_endings: frozenset[str] = one_of(
        "adoc asciidoc astro bash bat c cc cfg clj cljc cljs cjs cmake cmd conf config cpp cs css csv cts "
        "cxx dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp hrl "
        "hs htm html hxx ini jade java js json jsx kt kts latex less lhs lock log lua make makefile md mjs "
        "ml mli mts org patch php pl pm properties proto ps1 pug py pyi pyw r rake rb rs rst sass sbt scala "
        "scss sh sql svelte swift tex text toml ts tsx txt vue xml yaml yml zsh"
    )
