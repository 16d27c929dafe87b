"""`cchealth config`: stored preferences."""

import argparse
import json

from cchealth.cli.streams import emit, note
from cchealth.model.session import Machine
from cchealth.store.folder import data_folder
from cchealth.store.preferences import (
    KEYS,
    load_preferences,
    preferences_path,
    require_known_key,
    set_preference,
)


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="{get,set,path}", dest="action", required=True)
    get = actions.add_parser("get", help="one value, or all that are set as JSON")
    get.add_argument("key", nargs="?", metavar="KEY", help=", ".join(KEYS))
    put = actions.add_parser("set", help="store a value")
    put.add_argument("key", metavar="KEY", help=", ".join(KEYS))
    put.add_argument(
        "value", metavar="VALUE", help="text, json, md or html for the format; else true or false"
    )
    actions.add_parser("path", help="the file that holds them")


def run(arguments: argparse.Namespace) -> int:
    folder = data_folder(Machine.current().variables)
    if arguments.action == "path":
        text = preferences_path(folder)
    elif arguments.action == "set":
        text = f"{arguments.key} = {str(set_preference(folder, arguments.key, arguments.value)).lower()}"
    else:
        preferences = load_preferences(folder)
        for remark in preferences.notes:
            note(remark)
        text = json.dumps(preferences.values)
        if arguments.key:
            require_known_key(arguments.key)
            text = str(preferences.values.get(arguments.key, "")).lower()
    emit(text and text + "\n", None)
    return 0
