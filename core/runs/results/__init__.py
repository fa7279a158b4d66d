"""Reading the number that a script reports, wherever it already puts it.

`printed` finds it in the script's output, and `files` in what the script wrote.
`reader` chooses between them, and is what other code uses. `content` gives all of
the numbers at once, as a verification needs them.
"""
