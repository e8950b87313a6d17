"""What the model is sent: the wording of events, the history, and its summaries."""
