"""`sayso eval`: does this prompt, manifest and model still do a team's jobs?

A *case* (cases.py, loading.py) is a message and what should come of it. A *run* (running.py) plays
it once through the agent's own rules, step and validator. Only their surroundings are replaced: the
log is a list (memory.py), and the user and their page are the case's canned results (page.py).

The run's events are read as a *transcript* (transcript.py), which is checked against the case
(checks.py) and shown (report.py, junit.py). The transcript of a stored turn becomes a new case
(recording.py).
"""
