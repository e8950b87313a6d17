"""Attaching, pasting and dropping files, and a file as a call's argument, under a strict CSP."""

from base64 import b64encode

from playwright.sync_api import expect

from sayso.contracts.attachments import FILE_BYTES
from sayso.testing import Call
from sayso.testing.request import require
from tests.support.files import image, noise, pdf

SCAN = noise(400)
TRANSFER = """([name, base64, others]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
    for (const type of others) transfer.setData(type, "cells");
    return transfer;
}"""
PASTE = """(box, clipboardData) => {
    const init = { clipboardData, bubbles: true, composed: true, cancelable: true };
    box.dispatchEvent(new ClipboardEvent("paste", init));
}"""
CENTRE = "(canvas) => [...canvas.getContext('2d').getImageData(48, 48, 1, 1).data]"


def transfer(chat, name, content, *other_types):
    return chat.page.evaluate_handle(TRANSFER, [name, b64encode(content).decode(), other_types])


def names(request):
    return ", ".join(file["name"] for file in request.files) or "None"


def test_files_are_picked_pasted_dropped_removed_and_shown_again_after_a_reload(chat, model):
    model.play(names)
    chat.attach(plan_pdf=pdf(), wrong_txt=b"Not this")
    chat.box.evaluate(PASTE, transfer(chat, "image.png", image(color="teal")))
    chat.box.evaluate(PASTE, transfer(chat, "cells.png", image(), "text/plain", "text/html"))
    dropped = {"dataTransfer": transfer(chat, "image.png", image(color="red"))}
    chat.log.dispatch_event("dragover", dropped)
    expect(chat.page.get_by_text("Drop to attach")).to_be_visible()
    chat.log.dispatch_event("drop", dropped)
    expect(chat.files).to_have_count(4)
    expect(chat.page.get_by_text("Drop to attach")).to_have_count(0)
    chat.click("Remove wrong.txt")
    expect(chat.box).to_be_focused()
    assert not any("upload" in frame for frame in chat.frames)

    chat.say("Look")
    chat.expect_answer("plan.pdf, image.png, image (2).png")
    chat.reload()
    thumbnails = chat.files.locator("canvas:visible")
    expect(thumbnails).to_have_count(2)
    assert [each.evaluate(CENTRE) for each in thumbnails.all()] == [
        [0, 128, 128, 255],
        [255, 0, 0, 255],
    ]


def test_what_is_past_a_limit_is_refused_at_once_and_a_refused_file_returns_to_the_box(chat):
    alert = chat.page.get_by_role("alert")
    chat.attach(big_txt=b"a" * (FILE_BYTES + 1))
    expect(alert).to_have_text("“big.txt” is larger than 3.5 MB.")
    chat.attach(archive_png=b"PK\x03\x04\x00")
    expect(alert).to_have_text("“archive.png” is not an image, a PDF or text in UTF-8.")
    chat.attach(a=b"a", b=b"b", c=b"c", locked_pdf=pdf(password="secret"), e=b"e")
    expect(alert).to_have_text("A message can have at most 4 files.")

    chat.say("Look")
    expect(alert).to_have_text("“locked.pdf” is a PDF that is damaged or needs a password.")
    expect(chat.box).to_have_value("Look")
    chat.click("Remove locked.pdf")
    expect(alert).to_have_count(0)
    expect(chat.files).to_have_count(3)


def test_an_upload_shows_its_progress_can_be_stopped_and_outlasts_a_lost_socket(
    chat, model, network
):
    model.play(names)
    chat.attach(scan_png=SCAN)
    with network.stalled():
        chat.say("Look")
        progress = chat.page.get_by_role("progressbar", name="Uploading scan.png")
        expect(progress).to_have_attribute("max", str(len(SCAN)))
        chat.click("Stop")
        expect(chat.button("Remove scan.png")).to_be_visible()
        chat.box.fill("")
        chat.click("Send")
        expect(progress).to_be_visible()
        with network.cut():
            expect(chat.page.locator("[part~=connection]")).to_contain_text("your message")
    chat.expect_answer("scan.png")
    expect(chat.messages).to_have_text(["scan.png"])


def test_the_card_shows_a_file_and_the_registry_gets_it_in_another_tab_too(open_chat, model, host):
    model.play([Call("addScan", {"scan": "scan.png"}), "Added."])
    chat = open_chat()
    chat.attach(scan_png=SCAN)
    chat.say("Add it")
    expect(chat.card("addScan").locator("canvas")).to_be_visible()
    other = open_chat()
    other.click("Approve")
    other.expect_answer("Added.")
    [call] = host.calls
    assert (
        b'name="scan"; filename="scan.png"\r\nContent-Type: image/png\r\n\r\n' + SCAN in call.body
    )


def test_the_user_is_told_of_a_file_that_the_model_did_not_read(chat, model):
    def blind(request):
        require("'image'" not in str(request.body), "This model doesn't support images.")
        return "I cannot see them."

    model.play(blind)
    chat.attach(log_txt=b"line\n" * 40_000, a_png=image())
    chat.say("Look")
    expect(chat.page.locator("[part~=file-note]")).to_have_text(
        [
            "“log.txt” is too long for the assistant to read.",
            "The assistant could not read “a.png”, and answered without it.",
        ]
    )
    model.refusals.clear()
