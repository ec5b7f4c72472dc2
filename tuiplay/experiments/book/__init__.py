"""The book's figures, one module each.

Its docstring is the title and then, if there is one, a paragraph on where the book is off. `SWEEPS`
holds the keywords of each `tuiplay.sweep` that it needs, and `panels` is given those sweeps. While
they run it is given what there is so far, which may be nothing. `COLUMNS` is optional.
"""
