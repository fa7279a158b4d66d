"""Key bindings that several screens or widgets share."""

from textual.binding import Binding

BACK = Binding("escape", "back", "Back")
FILTER = Binding("slash", "filter", "Filter")
NEXT_TAB = Binding("right_square_bracket", "tab(1)", "Tab", tooltip="Next tab")
PREVIOUS_TAB = Binding("left_square_bracket", "tab(-1)", "Previous tab", show=False)

SCROLL_DOWN = Binding("j", "scroll_down", "Down", show=False)
SCROLL_UP = Binding("k", "scroll_up", "Up", show=False)
SCROLL_TO_TOP = Binding("g", "scroll_home", "Top", show=False)
