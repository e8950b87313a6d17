"""Which of a subscriber's requests for a consumer are passed on to JetStream."""

import json

import pytest

from sayso.chat_agent.consumers.subscribers import Forbidden, checked


@pytest.mark.parametrize(
    "config",
    [
        {"durable_name": "subscriber-audit", "opt_start_seq": 2**63 + 1},
        {"name": "mine", "deliver_subject": "", "metadata": {"Team": "Audit"}},
        {"name": "mine", "deliver_subject": "_INBOX.subscriber.abc"},
    ],
)
def test_a_request_is_passed_on_unchanged(config):
    request = {"stream_name": "SAYSO_EVENTS", "config": config, "action": "create"}
    assert json.loads(checked(json.dumps(request).encode())) == request


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        '{"config": null}',
        '{"config": {"deliver_subject": "_INBOX.gateway.abc"}}',
        '{"config": {"Deliver_Subject": "sayso.log.o.c"}}',
        '{"config": {"deliver_\\u017fubject": "sayso.log.o.c"}}',
        '{"config": {}, "Config": {"deliver_subject": "sayso.log.o.c"}}',
        '{"config": {"name": "agent-steps"}}',
        '{"config": {"durable_name": "decorator"}}',
    ],
)
def test_a_request_is_refused(body):
    with pytest.raises(Forbidden):
        checked(body.encode())


def test_a_repeated_field_does_not_reach_nats_unchecked():
    assert checked(b'{"config": {"deliver_subject": "x"}, "config": {}}') == b'{"config":{}}'
