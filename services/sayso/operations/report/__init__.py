"""`sayso report`: one page about how the assistant is used, and what to improve.

`figures.py` reads a period, `turns.py` and `tools.py` say what each conversation adds to it,
`charts.py` lays that out over time, and `page.py` fills the template.
"""
