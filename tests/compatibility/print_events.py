"""A subscriber that prints every event that it knows. The release's Python runs it."""

from sayso.contracts.events import PUBLIC_TYPES
from sayso.subscriber import Subscriber


async def print_event(event):
    print(event.model_dump_json(), flush=True)


if __name__ == "__main__":
    subscriber = Subscriber("printer")
    for kind in PUBLIC_TYPES.values():
        subscriber.on(kind)(print_event)
    subscriber.run()
