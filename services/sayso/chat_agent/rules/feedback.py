"""Thumbs up or down on an answer.

Any turn can be rated, even one that a summary has replaced and the state has forgotten. So this
rule does not read the state: it is given the log's events from the start of the rated turn.
"""

from sayso.chat_agent.rules.state import CommandContext, Refused
from sayso.contracts.commands import STORE_FULL, Feedback
from sayso.contracts.events import AnswerCompleted, Event, FeedbackGiven, TurnEnded
from sayso.contracts.limits import FEEDBACK_PER_TURN


def give(command: Feedback, context: CommandContext) -> list[Event]:
    if context.user is None:
        raise Refused("no_user", "Feedback needs a user.")
    of_turn = [
        event
        for event in context.since_rated_turn
        if isinstance(event, AnswerCompleted | TurnEnded | FeedbackGiven)
        and event.turn == command.turn
    ]
    if not {AnswerCompleted, TurnEnded} <= set(map(type, of_turn)):
        raise Refused("not_open", "Only a finished answer can be rated.")

    note = (command.note or "").strip() or None
    given = FeedbackGiven(turn=command.turn, user=context.user, rating=command.rating, note=note)
    earlier = [event for event in of_turn if isinstance(event, FeedbackGiven)]
    standing = (earlier[-1].rating, earlier[-1].note) if earlier else (None, None)
    if (given.rating, given.note) == standing:
        return []
    # A rating can always be taken back. That cannot fill the log, since it cannot be repeated.
    if given.rating and len(earlier) >= FEEDBACK_PER_TURN:
        raise Refused("too_many_changes", "The rating of this answer cannot be changed again.")
    if given.rating and context.store_full:
        raise Refused.because(STORE_FULL)
    return [given]
