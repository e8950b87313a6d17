"""The rules of a conversation. Nothing in this package does I/O or reads a clock.

Theory of operation
===================

A conversation is a log of events, and two functions are all that there is to it:

    decide(state, command, context) -> events      or it raises `Refused`
    evolve(state, event, time)      -> state

The state is whatever `evolve` makes of the events so far. `conversations.py`, one folder up, reads
the log, calls `decide`, and appends the new events only if nobody has appended meanwhile. So the
rules can be written as if one command came at a time. They must still expect each command to come
late, and about something that is over by now.

A turn (turns.py)
-----------------

A message from the user starts a *turn*, and a turn is a series of *steps*. In each step the model
replies once, with an *answer* in words, with *proposals* of calls, or with both.

    Send --> waiting for the model --FinishStep, no proposal--> ended
                 ^            |
                 |            | FinishStep, with proposals
      the last   |            v
      call closes '-- waiting for its calls

From either place, `Stop`, another `Send`, a deadline or a failure ends the turn, and closes its
open calls. Whatever a turn waits for has a deadline, so no turn stays open for ever.

A worker can die while the model replies, so a step can take several *attempts*. Each has a number,
and only the latest may finish the step. That keeps out a worker that was merely slow.

Each turn records its *scope* (scopes.py): the tools that this user may use on this page. A call to
any other tool is rejected. With a large manifest the model searches for tools (finding.py), and a
search is answered here, without a card or a browser.

A user who has used up the day's tokens cannot send a message (budgets.py). Nothing else is refused.

The user can also start a turn with calls of their own, to undo a write or to try one again
(own_calls.py). It has one step and no model, and ends when those calls have closed.

An ended turn that has an answer can be rated (feedback.py). That changes no state, so no model
ever hears of it.

A call (calls.py)
-----------------

    proposed --Accept--> waiting --Approve--> approved --Claim--> released --Report--> closed
        ^                   |
        '-------Edit--------'

- `proposed`: the validator has yet to give its *verdict*. No browser knows of the call.
- `waiting`: it fits the manifest, and the user sees it as a *card*. An edit makes a new revision,
  which needs a verdict of its own. Only the revision on the card can be approved.
- `approved`: the user's *decision* is recorded, or a policy's (approvals.py). `Approve` also
  claims the call, so after a click it usually goes straight on. `Decide` is for many cards.
- `released`: one tab has the *grant* to run it. A tab proves that it is that one by a nonce.
- `closed`: it has its one *result* (reports.py).

The result says truthfully whether the call can have run:

    from released         ok, error    the tab reported so
                          unknown      no report came. A late one becomes a note, never a result
    from any phase before rejected, declined, expired, superseded, cancelled

A result that is over the limit is *shortened*, and the page keeps the whole. The model reads that
with `sayso_query` (queries.py): a read like any other, which a policy approves and a page runs.

The order of writes (write_order.py)
------------------------------------

A model that proposes "set the price" and then "publish" means them in that order. So an approved
write is not released while an earlier write of its step is open, and a write that does not end
`ok` cancels the later ones. Reads wait for nothing, and nothing waits for them.
"""
