"""Made-up use of a made-up app, at times in the past. The real rules write its events."""

import random
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta

from pydantic_core import to_json

from sayso.chat_agent.rules.internal_commands import FailStep
from sayso.chat_agent.rules.problems import MODEL_TIMEOUT
from sayso.contracts import commands, subjects
from sayso.contracts.cloud_events import announcements
from sayso.contracts.events import StepRecorded, for_subscribers
from sayso.contracts.history import Usage
from sayso.contracts.log import Entry
from sayso.contracts.manifest import Preview, Tool
from sayso.contracts.people import User
from sayso.contracts.results import CallError
from sayso.contracts.usage import DailyUsage, MonthlyUsage
from sayso.operations.active import ActiveConversation
from sayso.operations.prices import Prices
from sayso.operations.report.figures import Figures
from sayso.operations.usage import UsageRow
from tests.support.stack import ISSUER
from tests.support.story import ANY_OBJECT, Story

LARGE, SMALL = "bedrock:made-up-large", "openai:made-up-small"
PRICES = Prices(
    currency="USD",
    per_million_tokens={
        LARGE: {"input": 3.0, "output": 15.0, "cache_read": 0.3},
        SMALL: {"input": 0.8, "output": 3.2, "cache_read": 0.2},
    },
)
_RESTORES = {"preview": Preview(tool="getTask", fields={"due": "due"}), "undo": "restore"}
TOOLS = [
    Tool(name=name, description="Made up.", risk=risk, arguments=ANY_OBJECT, **more)
    for name, risk, more in [
        ("getTask", "read", {}),
        ("listTasks", "read", {}),
        ("createTask", "write", {}),
        ("updateTask", "write", _RESTORES),
        ("deleteTask", "destructive", {}),
    ]
]


class Talk(Story):
    """One conversation."""

    def __init__(self, start, subject="sample-user", id="c", model=LARGE):
        super().__init__(tools=TOOLS)
        self.now, self.model, self.user = start, model, User(issuer=ISSUER, subject=subject)
        self.stored_at = subjects.Address(self.user.owner, id)

    def ask(self, text):
        self.wait(20)
        self.when(commands.Send(text=text))

    def says(self, *parts, after=1.0, tokens=1000):
        step = self.reply(self.begin(), *parts)
        usage = Usage(input_tokens=tokens, output_tokens=tokens // 10, cache_read_tokens=tokens * 3)
        self.wait(after)
        reply = step.reply.model_copy(update={"usage": usage})
        self.when(replace(step, reply=reply, model=self.model))

    def proposes(self, tool, *, rejected=None, **arguments):
        self.says(self.use(tool, **arguments))
        call = list(self.state.turn.calls)[-1]
        if rejected:
            self.when(commands.Reject(call=call, revision=1, reason=rejected))
        else:
            self.accept(call)
        return call

    def edit(self, call, **arguments):
        self.when(commands.Edit(call=call, revision=self._revision(call), arguments=arguments))
        self.accept(call)

    def decline(self, call, reason=None):
        self.when(commands.Decline(call=call, reason=reason))

    def run(self, call, error=None):
        self.wait(8)
        self.approve(call, revision=self._revision(call))
        self.when(commands.Report(call=call, status="error" if error else "ok", error=error))

    def undo(self, call, error=None):
        own = commands.OwnCall(call=call, arguments={"due": "before"})
        self.when(commands.Propose(action="undo", calls=[own]))
        (undo,) = self.state.turn.calls
        self.accept(undo)
        self.run(undo, error)

    def times_out(self):
        self.when(FailStep(self.begin(), MODEL_TIMEOUT))

    def rate(self, rating, note=None, turn=None):
        self.wait(10)
        self.when(commands.Feedback(turn=turn or self.state.turns, rating=rating, note=note))

    def _revision(self, call):
        return self.state.turn.calls[call].revision

    def log(self):
        """Its entries, which do not name each other yet."""
        announced = 0
        for number, (when, events) in enumerate(self.entries):
            own = [
                e.model_copy(update={"user": self.user}) if getattr(e, "user", None) else e
                for e in events
            ]
            yield Entry(previous=0, command=str(number), time=when, announced=announced, events=own)
            announced += len(for_subscribers(events))

    def trail(self):
        return [event for entry in self.log() for event in announcements(self.stored_at, entry)]

    def usage(self):
        same = {"assistant": None, "model": self.model, "calls": 1, "estimated_tokens": 0}
        return [
            UsageRow(self.user, DailyUsage(day=when.date(), usage=event.reply.usage, **same))
            for when, events in self.entries
            for event in events
            if isinstance(event, StepRecorded)
        ]


def figures_of(talks, since, until):
    usage = [row for talk in talks for row in talk.usage() if row.used.day >= since.date()]
    figures = Figures(since, until, usage)
    for talk in talks:
        figures.add(ActiveConversation(talk.stored_at, talk.user, talk.trail()))
    return figures


async def store(bus, talks):
    heads = {}
    entries = [(talk.stored_at, entry) for talk in talks for entry in talk.log()]
    for address, entry in sorted(entries, key=lambda each: each[1].time):
        linked = entry.model_copy(update={"previous": heads.get(address, 0)})
        heads[address] = (await bus.js.publish(subjects.log(address), to_json(linked))).seq
    months = defaultdict(list)
    for user, used in (row for talk in talks for row in talk.usage()):
        months[subjects.usage(user.owner, used.day), user].append(used)
    for (subject, user), days in months.items():
        await bus.js.publish(subject, to_json(MonthlyUsage(user=user, days=days)))


def midnight(days_ago, now):
    return datetime.combine(now - timedelta(days=days_ago), time(), UTC)


def varied_use(since, until, daily):
    """About `daily` conversations on a working day. Every Monday the large model has a bad day."""
    dice, talks = random.Random(1), []
    for number in range((until - since).days + 1):
        day = since + timedelta(days=number)
        for _ in range(round(daily * dice.uniform(0.7, 1.3) * (0.25 if day.weekday() > 4 else 1))):
            start = day + timedelta(hours=dice.triangular(0, 23, 11))
            is_bad_day = day.weekday() == 0
            model = SMALL if dice.random() < (0.55 if is_bad_day else 0.15) else LARGE
            talk = Talk(start, f"user-{dice.randrange(60)}", f"{dice.getrandbits(128):032x}", model)
            for _ in range(dice.randint(1, 4)):
                _some_turn(talk, dice, is_bad_day)
            if talk.now < until:
                talks.append(talk)
    return talks


_QUESTIONS = [
    (
        "Which of my tasks are late?",
        "You have **3 late tasks**:\n\n- Renew the certificate\n- Send the invoice\n- Book a hall",
        "The invoice went out last week. It is marked as done.",
    ),
    (
        "How do I share a board with someone outside the team?",
        "Open the board's settings and choose Share. Then enter their address.",
        "There is no Share in the settings.",
    ),
    (
        "Was ist diese Woche fällig?",
        "Nothing is due this week.",
        "Bitte auf Deutsch antworten.",
    ),
    ("Sum up the launch project", "It has 14 open tasks, of which 2 are blocked.", None),
]
_DECLINES = ["I meant archive, not delete", "I meant archive, not delete", "Wrong task", None]


def _some_turn(talk, dice, is_bad_day):
    wait = dice.lognormvariate(0.9 if is_bad_day else 0.1, 0.45)
    jobs = {_asks: 45, _creates: 18, _updates: 15, _lists: 12, _deletes: 5, _stops: 3}
    jobs |= {_times_out: 14 if is_bad_day else 1, _gets_no_answer: 0.5}
    (job,) = dice.choices(list(jobs), list(jobs.values()))
    job(talk, dice, wait)


def _asks(talk, dice, wait):
    question, answer, complaint = dice.choice(_QUESTIONS)
    talk.ask(question)
    talk.says(answer, after=wait, tokens=dice.randint(800, 6000))
    if (mood := dice.random()) < 0.25:
        talk.rate(*(("down", complaint) if mood < 0.05 else ("up",)))


def _creates(talk, dice, wait):
    talk.ask("Remind me to call the printer on Friday")
    call = talk.proposes("createTask", title="Call the printer", due="Friday", board=1)
    if dice.random() < 0.3:
        change = dice.choice([{"board": 2}, {"board": 2}, {"due": "Monday"}])
        talk.edit(call, **{"title": "Call the printer", "due": "Friday", "board": 1} | change)
    talk.run(call, CallError(status=422, message="Board is full") if dice.random() < 0.06 else None)
    talk.says("That is all.", after=wait)


def _updates(talk, dice, wait):
    talk.ask("Move the review to next week")
    talk.run(call := talk.proposes("updateTask", due="next week"))
    talk.says("Moved.", after=wait)
    if dice.random() < 0.12:
        talk.undo(call)


def _lists(talk, dice, wait):
    talk.ask("What is on the design board?")
    if dice.random() < 0.2:
        talk.proposes("listTasks", rejected='status: "all" is not one of "open" or "done".')
    talk.run(talk.proposes("listTasks"))
    talk.says("Four tasks.", after=wait)


def _deletes(talk, dice, wait):
    talk.ask("Get rid of the old tasks")
    call = talk.proposes("deleteTask")
    if dice.random() < 0.5:
        talk.decline(call, dice.choice(_DECLINES))
    else:
        talk.run(call)
    talk.says("As you wish.", after=wait)


def _stops(talk, *_):
    talk.ask("List everything")
    talk.when(commands.Stop(turn=talk.state.turns))


def _times_out(talk, *_):
    talk.ask("Plan my week")
    talk.times_out()


def _gets_no_answer(talk, *_):
    talk.ask("Hm")
    talk.says()
