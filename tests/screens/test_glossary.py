"""The help's glossary against the manual's."""

import re

from gatedeck.screens.glossary import GLOSSARY
from helpers import PROJECT


def test_the_manual_has_every_word_of_the_help():
    page = (PROJECT / "docs/glossary.md").read_text()
    entries = re.findall(r"^\| \[(.*?)\]", page, re.MULTILINE)
    in_manual = {word for entry in entries for word in entry.split(", ")}
    entries = [entry for topic in GLOSSARY.values() for entry in topic]
    in_help = {word for entry in entries for word in entry.split(", ")}
    assert in_help - in_manual == {"⚑", "ZERO_ELIGIBLE…"}
