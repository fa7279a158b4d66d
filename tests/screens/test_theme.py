"""Text can be read in both themes, and only the theme names colours."""

import ast
import re

import pytest
from gatedeck.screens import theme
from helpers import PROJECT
from rich.color import Color
from rich.errors import StyleSyntaxError
from rich.style import Style
from textual.color import COLOR_NAME_TO_RGB

THEMES = {
    "dark": (theme.DARK_THEME, theme.TEXT_ON_DARK),
    "light": (theme.LIGHT_THEME, theme.TEXT_ON_LIGHT),
}
# FAINT is for rules and bands, and MARKED is a background.
TEXT_STYLES = [
    name
    for name, value in vars(theme).items()
    if name.isupper() and isinstance(value, str) and name not in ("FAINT", "MARKED")
]
# What WCAG 2 asks of ordinary text, at level AA.
LEAST_CONTRAST = 4.5
LITERAL_COLOUR = re.compile(r"#(?:[0-9a-f]{3}){1,2}\b(?![-\w])|\b(rgb|hsl)a?\(", re.I)
CSS_COLOUR_VALUE = re.compile(
    r"\b(?:color|background|border|outline|tint)[\w-]*:(.*?);"
)


def luminance(colour):
    shares = [channel / 255 for channel in colour]
    red, green, blue = (
        share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4
        for share in shares
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(first, second):
    darker, lighter = sorted([luminance(first), luminance(second)])
    return (lighter + 0.05) / (darker + 0.05)


def text_colour(style, palette):
    return (Style.parse(style).color or Color.default()).get_truecolor(palette)


def names_a_colour(text):
    """Whether a string is a style with a colour, or is CSS with one."""
    css_words = re.findall(r"[$\w-]+", " ".join(CSS_COLOUR_VALUE.findall(text)))
    named = (set(css_words) & set(COLOR_NAME_TO_RGB)) - {"transparent"}
    if named or LITERAL_COLOUR.search(text):
        return True
    try:
        style = Style.parse(text)
    except StyleSyntaxError:
        return False
    return any(each and not each.is_default for each in (style.color, style.bgcolor))


def strings_in(path):
    if path.suffix == ".tcss":
        return path.read_text().splitlines()
    nodes = ast.walk(ast.parse(path.read_text()))
    values = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return [value for value in values if isinstance(value, str)]


def test_black_on_white_has_the_known_contrast():
    assert contrast((0, 0, 0), (255, 255, 255)) == pytest.approx(21)


@pytest.mark.parametrize("name", THEMES)
@pytest.mark.parametrize("style", TEXT_STYLES)
def test_every_colour_of_text_stands_out_from_the_background(name, style):
    widgets, palette = THEMES[name]
    background = Color.parse(widgets.background).get_truecolor()
    colour = text_colour(getattr(theme, style), palette)
    assert contrast(colour, background) >= LEAST_CONTRAST


@pytest.mark.parametrize("name", THEMES)
def test_marked_text_stands_out_from_its_mark(name):
    _widgets, palette = THEMES[name]
    mark = Style.parse(theme.MARKED).bgcolor.get_truecolor(palette)
    assert contrast(palette.foreground_color, mark) >= LEAST_CONTRAST


@pytest.mark.parametrize(
    "text",
    ["bold red", "on #102030", "A { color: white; }", "A { border: round #fff; }"],
)
def test_a_named_colour_would_be_noticed(text):
    assert names_a_colour(text)


def test_no_other_file_of_the_screens_names_a_colour():
    screens = PROJECT / "screens"
    paths = {*screens.rglob("*.py"), *screens.rglob("*.tcss")} - {screens / "theme.py"}
    named = [
        (path.name, text)
        for path in sorted(paths)
        for text in strings_in(path)
        if names_a_colour(text)
    ]
    assert named == []
