"""A page as an element tree, for tests that need no browser."""

import re
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

_VOID = ("meta", "link", "input", "br")
_NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?")


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, {name: value or "" for name, value in attrs})
        if tag in _VOID:
            self.builder.end(tag)

    def handle_endtag(self, tag):
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


class Html:
    def __init__(self, source):
        parser = _Parser()
        parser.feed(source)
        self.source, self.root = source, parser.builder.close()

    def all(self, path):
        return self.root.findall(f".//{path}")

    def texts(self, path):
        return list(map(text, self.all(path)))

    def text(self, path):
        """Of the first."""
        return text(self.all(path)[0])

    def rows(self, label):
        """The text of each cell, in the table with that label."""
        return [list(map(text, row)) for row in self.all(f"table[@aria-label='{label}']/tbody/tr")]


def text(element):
    """With a space between any two pieces, but none before punctuation."""
    return re.sub(r" (?=[.,:;](?: |$))", "", " ".join(" ".join(element.itertext()).split()))


def numbers(words):
    return [float(found.replace(",", "")) for found in _NUMBER.findall(words)]
