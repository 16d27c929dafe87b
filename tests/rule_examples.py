"""Writes out the example files of a rule's docstring."""

import os

from trees import Link, Script, build


def content(text, note):
    match (note or "").split():
        case []:
            return text
        case ["executable"]:
            return Script(text)
        case ["link", "to", target]:
            return Link(target)
        case ["UTF-16"]:
            return text.encode("utf-16")
        case ["CRLF"]:
            return Script(text.replace("\n", "\r\n"))
        case ["repeated", times, "times"]:
            return text * int(times)
    raise AssertionError(f"unknown note: {note}")


def lay_out(root, rule, side):
    for example in rule.examples:
        if example.side in (side, "both") and example.note == "pipe":
            (root / example.path).parent.mkdir(parents=True)
            os.mkfifo(root / example.path)
        elif example.side in (side, "both"):
            build(root, {example.path: content(example.text, example.note)})
    return root
