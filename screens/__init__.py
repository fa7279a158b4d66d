"""The console's screens and widgets.

A screen shows what it is given, and acts by calling `core.operations`. Start with
live.py for how a screen stays up to date, and acting.py for how it changes anything.
Every key is in keys.py, and every colour in theme.py.

Slow work runs in a thread, which is given plain values and returns plain values. It
never touches a screen or a widget, because Textual's are not thread-safe.
"""
