"""The chat in one tab, found as a user or a screen reader would find it."""

import json

from playwright.sync_api import expect


class Chat:
    def __init__(self, page, url):
        self.page, self.frames, self.violations = page, [], []
        self.element = page.locator("sayso-chat")
        self.box = page.get_by_role("textbox", name="Message")
        self.log = page.get_by_role("log")
        self.messages = page.locator("[part~=message]")
        self.answers = page.locator("[part~=answer]")
        self.files = page.locator("[part~=file]")
        page.on("websocket", self._record_frames)
        page.on("console", self._record_violation)
        page.goto(url)
        self.wait_until_online()

    def _record_frames(self, socket):
        socket.on("framesent", lambda frame: self.frames.append(frame))
        socket.on("framereceived", lambda frame: self.frames.append(frame))

    def _record_violation(self, message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.violations.append(message.text)

    def wait_until_online(self):
        expect(self.box).to_be_visible()
        expect(self.page.locator("[part~=connection]")).to_have_count(0)

    def reload(self):
        self.page.reload()
        self.wait_until_online()

    def say(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def attach(self, **contents):
        """Through the browser's own picker. `a_png` is a file named `a.png`."""
        with self.page.expect_file_chooser() as chooser:
            self.click("Attach files")
        chooser.value.set_files(
            [
                {"name": name.replace("_", "."), "mimeType": "x/unsaid", "buffer": content}
                for name, content in contents.items()
            ]
        )

    def card(self, tool):
        return self.page.get_by_role("group", name=tool)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def click(self, name, within=None):
        self.button(name, within).click()

    def expect_answer(self, text):
        """Waits until the turn is over, too."""
        expect(self.answers.last).to_have_text(text)
        expect(self.button("Stop")).to_have_count(0)

    def talk(self, *texts):
        """With a model that plays `echo`."""
        for text in texts:
            self.say(text)
            self.expect_answer(f"You said {text}")

    def decisions(self):
        """The types of the approvals, declines and erasures that this tab has sent."""
        self.page.evaluate("0")  # Lets Playwright deliver the frames.
        commands = [json.loads(frame).get("command", {}).get("type") for frame in self.frames]
        return [command for command in commands if command in ("approve", "decline", "erase")]


def echo(request):
    return f"You said {request.text}"
