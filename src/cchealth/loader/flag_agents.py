"""The agents given with `--agents`."""

import json
import os
from collections.abc import Mapping
from typing import Any

from cchealth.loader.agents import agent_from
from cchealth.loader.skills import plugin_safe
from cchealth.model.components import Agent, Origin, Scope
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Source


def flag_agents(definitions: Mapping[str, Mapping[str, Any]], project: str) -> list[Agent]:
    """Each is written out as the file that would define it, so that it is read and checked like one."""
    agents = []
    for name, definition in definitions.items():
        fields = {"name": name} | {key: value for key, value in definition.items() if key != "prompt"}
        lines = (f"{_yaml(key)}: {_yaml(value)}\n" for key, value in fields.items())
        text = f"---\n{''.join(lines)}---\n{definition['prompt']}"
        document = Document(
            Source(os.path.join(project, f"<--agents {plugin_safe(name)}>"), text.encode("utf-8", "replace"))
        )
        agents.append(agent_from(document, name, Origin(Scope.FLAG, project)))
    return agents


def _yaml(value: object) -> str:
    """Three hyphens would end the frontmatter, even in quotes."""
    return json.dumps(value, ensure_ascii=False).replace("---", r"-\u002d-")
