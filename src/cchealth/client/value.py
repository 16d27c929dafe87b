"""What one version of the client does, as a value that is passed in."""

from typing import NamedTuple

from cchealth.client.context import ContextFacts
from cchealth.client.contract import ContractFacts
from cchealth.client.fields import FieldFacts
from cchealth.client.hooks import HookFacts
from cchealth.client.limits import Limits
from cchealth.client.listing import ListingFacts
from cchealth.client.mcp import McpFacts
from cchealth.client.models import ModelFacts
from cchealth.client.permissions import PermissionFacts
from cchealth.client.plugins import PluginFacts
from cchealth.client.programs import ProgramFacts
from cchealth.client.reading import ReadingFacts
from cchealth.client.settings import SettingsFacts
from cchealth.client.tools import ToolFacts


class Client(NamedTuple):
    """A group's defaults hold for every version, but for what versions.json says of it."""

    version: str
    context: ContextFacts = ContextFacts()
    contract: ContractFacts = ContractFacts()
    fields: FieldFacts = FieldFacts()
    hooks: HookFacts = HookFacts()
    limits: Limits = Limits()
    listing: ListingFacts = ListingFacts()
    mcp: McpFacts = McpFacts()
    models: ModelFacts = ModelFacts()
    permissions: PermissionFacts = PermissionFacts()
    plugins: PluginFacts = PluginFacts()
    programs: ProgramFacts = ProgramFacts()
    reading: ReadingFacts = ReadingFacts()
    settings: SettingsFacts = SettingsFacts()
    tools: ToolFacts = ToolFacts()
