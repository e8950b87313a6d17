"""A message from a durable consumer, and the answers that JetStream takes to it."""

from nats.aio.msg import Msg

from sayso.messaging.nats_client import Message, NatsClient


class Delivery:
    def __init__(self, client: NatsClient, message: Message) -> None:
        self._client, self.message = client, message
        self.subject, self.data = message.subject, message.data

    @property
    def count(self) -> int:
        """1 the first time that the message is delivered."""
        return self._numbers[0]

    @property
    def sequence(self) -> int:
        """In its stream."""
        return self._numbers[1]

    def ack(self) -> None:
        self._client.send(self.message.reply)

    def nak(self, delay: float = 0) -> None:
        when = b' {"delay":%d}' % (delay * 10**9) if delay else b""
        self._client.send(self.message.reply, Msg.Ack.Nak + when)

    def in_progress(self) -> None:
        self._client.send(self.message.reply, Msg.Ack.Progress)

    def term(self) -> None:
        self._client.send(self.message.reply, Msg.Ack.Term)

    @property
    def _numbers(self) -> tuple[int, int]:
        """From `$JS.ACK.[<domain>.<account>.]<stream>.<consumer>.<count>.<sequence>...`."""
        tokens = self.message.reply.split(".")
        first = 4 if len(tokens) == 9 else 6
        return int(tokens[first]), int(tokens[first + 1])
