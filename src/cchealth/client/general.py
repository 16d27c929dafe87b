"""Old names, until their users are given a `Client`."""

# Old names, until their users are given a `Client`.
from cchealth.client.fields import FieldFacts  # noqa: E402, I001, RUF100
from cchealth.client.limits import Limits  # noqa: E402, I001, RUF100
from cchealth.client.tools import ToolFacts  # noqa: E402, I001, RUF100
from cchealth.client.constants import DOCS as DOCS  # noqa: E402, I001, PLC0414, RUF100
from cchealth.client.constants import MANAGED_FOLDERS as MANAGED_FOLDERS  # noqa: E402, I001, PLC0414, RUF100
from cchealth.client.constants import UNSEARCHED_FOLDER as UNSEARCHED_FOLDER  # noqa: E402, I001, PLC0414, RUF100

IMPORT_HOPS = Limits().import_hops
MEMORY_LINES = Limits().memory_lines
MEMORY_CHARACTERS = Limits().memory_characters
PROJECT_SLUG_LENGTH = Limits().project_slug_length
HOOK_OUTPUT_CHARACTERS = Limits().hook_output_characters
AGENT_NAME_CHARACTERS = Limits().agent_name_characters
SKILL_BYTES = Limits().skill_bytes
COMPONENT_BYTES = Limits().component_bytes
TEXT_ENDINGS = Limits().text_endings
BUILT_IN_AGENTS = FieldFacts().built_in_agents
AGENT_MEMORY_TOOLS = ToolFacts().for_agent_memory
VERSION = "2.1.358"
AGENT_MEMORY_SCOPES = ("user", "project", "local")
