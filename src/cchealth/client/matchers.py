"""Old names, until their users are given a `Client`."""

# Old names, until their users are given a `Client`.
from cchealth.client.hooks import HookFacts  # noqa: E402, I001, RUF100

NAME_LIST = HookFacts().name_list
IGNORES_MATCHER = HookFacts().ignores_matcher
MATCHER_VALUES = HookFacts().matcher_values
