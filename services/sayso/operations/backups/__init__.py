"""`sayso backup` and `sayso restore`, on NATS's own snapshots.

The streams are copied one after another while the services go on writing, so the copies are of
different moments. Work flows from events, through commands, into the log and the index. `saving`
copies the streams in that order, with the log last. So whatever has left one copy is in a later
one, and nothing in a copy refers to an entry that the log's copy lacks.

That leaves the log ahead of the rest. `reconciling` closes the gap after a restore, by announcing
the log's latest entries again, as a chat-agent does for a worker that died after its append.
"""
