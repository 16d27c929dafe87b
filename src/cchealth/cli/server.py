"""`cchealth server`."""

import argparse
import gc
from importlib.util import find_spec

from cchealth.api.client_name import client_named
from cchealth.errors import UsageError
from cchealth.model.session import Machine

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--client", metavar="VERSION", help="the version of Claude Code (default: the newest recorded)"
    )
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")


def run(arguments: argparse.Namespace) -> int:
    if not find_spec("pygls"):
        raise UsageError(
            "the language server needs the extra `cchealth[server]`. In cchealth's source folder, run "
            "`pip install '.[server]'`, `pipx install --force '.[server]'` or "
            "`uv tool install --force '.[server]'`, whichever you installed it with."
        )
    from cchealth.server.protocol import serve

    # Unlike the other commands it runs for days, so its garbage must be collected.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    serve(client_named(arguments.client)[0], Machine.current())
    return 0
