"""What several tests need to have happened."""

from contextlib import contextmanager
from datetime import UTC, datetime

from sayso.contracts import subjects
from sayso.contracts.log import DeadLetter
from sayso.contracts.people import User
from sayso.contracts.subjects import Address
from sayso.testing import Call, Refusal, Reply
from tests.support.stack import ISSUER, PROJECT, ticket
from tests.support.tab import open_tab

PAGE = {"project": PROJECT}


def tab_of(stack, name, conversation=None):
    return open_tab(stack.url, conversation, ticket=ticket(name))


def address_of(name, conversation):
    return Address(User(issuer=ISSUER, subject=name).owner, conversation)


async def approval_cycle(stack, name, text="Exit sign missing", conversation=None):
    """`text` is the user's message, the call's argument, its result and part of both answers."""
    call = Call("createFinding", {"projectId": PROJECT, "text": text})
    stack.model.play([Reply(f"Adding {text}", call), f"Added {text} to sheet E1.0."])
    async with tab_of(stack, name, conversation) as tab:
        card = await tab.card(text, context=PAGE)
        await tab.run(card, {"id": 7, "text": text})
        await tab.answer(1)
        # This changes nothing, but its reply comes only once the turn's events are announced.
        await tab.command("stop", turn=1)
    return tab.conversation


def refuse(_request):
    """A script that fails a turn at once, since no retry follows a refusal."""
    raise Refusal("No such model.", 404)


def dead_letter(consumer, payload, sender="user"):
    subject = subjects.command(sender, Address("owner", "conversation"))
    text = payload if isinstance(payload, str) else payload.model_dump_json()
    details = {"error": "RuntimeError", "deliveries": 8, "time": datetime.now(UTC)}
    return DeadLetter(consumer=consumer.name, subject=subject, payload=text, **details)


async def leave_dead_letter(bus, address, payload, consumer=subjects.DECORATOR):
    """Returns its number."""
    text = dead_letter(consumer, payload).model_dump_json()
    return (await bus.js.publish(subjects.dead_letter(consumer.name, address), text.encode())).seq


@contextmanager
def frozen(service):
    service.freeze()
    try:
        yield
    finally:
        service.thaw()
