"""Old names, until their users are given a `Client`."""

# Old names, until their users are given a `Client`.
from cchealth.client.hooks import HookFacts  # noqa: E402, I001, RUF100
from cchealth.client.constants import PLUGIN_ROOT as PLUGIN_ROOT  # noqa: E402, I001, PLC0414, RUF100
from cchealth.client.constants import PLUGIN_DATA as PLUGIN_DATA  # noqa: E402, I001, PLC0414, RUF100
from cchealth.client.constants import PROJECT_DIR as PROJECT_DIR  # noqa: E402, I001, PLC0414, RUF100
from cchealth.client.constants import FOLDER_VARIABLES as FOLDER_VARIABLES  # noqa: E402, I001, PLC0414, RUF100

NEVER_SET_FOR_HOOKS = HookFacts().never_set
NEVER_SET_PREFIXES = HookFacts().never_set_prefixes
