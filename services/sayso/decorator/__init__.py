"""Turns the references in an answer into links that were checked against real data.

`service` takes each answer from the bus, and `decorating` leads it through these steps:

1. `markdown` splits it into passages of prose.
2. Each kind of reference (`kinds`) finds candidates in them. `objects` finds the app's objects, and
   `references` finds plans and codes in the data from `sources`. Their rules use `grammar`.
3. `references.resolver` settles which candidate gets which words.
4. If there is a model, `agent` asks it about the paraphrases that are left.
5. The resolver inserts the links that leave the rest of the Markdown as it was.
"""
