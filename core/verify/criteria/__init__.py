"""A claim's pass criterion, such as `ours - base >= 0.02 and p_value < 0.05`.

`syntax` parses it, `fields` finds the numbers that it names in a result, and `rules`
works it out. It is never run as code.
"""
