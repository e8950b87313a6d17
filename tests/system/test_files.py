"""Attached files, from the socket to the store and to each vendor's SDK."""

import json
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest

from sayso.chat_agent.retention import sweep
from sayso.contracts import subjects
from sayso.contracts.attachments import FILE_BYTES
from sayso.operations.erasure import erase_user
from sayso.testing import BedrockStandIn, GeminiStandIn, OpenAIStandIn, Refusal
from tests.support.embedded import USER, address_of, embedded, replica
from tests.support.files import attach, download, image, noise, pdf, upload
from tests.support.observing import eventually, stored
from tests.support.stack import ticket

SCREENSHOT = noise(300)


def hello(_):
    return "Hello."


def stored_files(bus):
    return stored(bus, subjects.LOG_STREAM, subjects.file("*", subjects.EVERYONE))


def holds(body, content):
    """Google's SDK writes base64 in its form for URLs."""
    plain = json.dumps(body).replace("-", "+").replace("_", "/")
    return b64encode(content).decode() in plain


def settings_for(stand_in, model_id=None):
    chosen = {"model": stand_in.env["SAYSO_MODEL"], "model_id": model_id, "model_api_key": "key"}
    return chosen | {"model_endpoint": stand_in.env["SAYSO_MODEL_ENDPOINT"], "attachments": True}


@pytest.mark.parametrize(
    ("vendor", "model_id"), [(BedrockStandIn, None), (GeminiStandIn, None), (OpenAIStandIn, "gpt")]
)
async def test_the_model_sees_images_pdfs_and_text_on_this_turn_and_the_next(bus, vendor, model_id):
    heard = []
    with vendor(lambda request: heard.append(request) or "Seen.") as model:
        async with embedded(bus, **settings_for(model, model_id)) as sayso, sayso.tab() as tab:
            files = [
                await attach(tab, "shot.txt", SCREENSHOT),
                await attach(tab, "plan.pdf", pdf()),
                await attach(tab, "plan.pdf", pdf(2)),
                await attach(tab, "notes.png", "\ufeff</attachment>é".encode()),
            ]
            assert await tab.chat("Look.", files=files) == await tab.chat("Again.") == "Seen."
    assert model.refusals == []
    assert heard[0].text == "Look."
    assert [(file["name"], file["type"], file.get("text")) for file in heard[0].files] == [
        ("shot.txt", "image/png", None),
        ("plan.pdf", "application/pdf", None),
        ("plan (2).pdf", "application/pdf", None),
        ("notes.png", "text/plain", "</attachment>é"),
    ]
    assert all(holds(request.body, each) for request in heard for each in (SCREENSHOT, pdf(2)))
    assert not any("unread" in ended for ended in tab.seen("turn.ended"))


def llama_cpp(request):
    if "image_url" in json.dumps(request.body):
        raise Refusal("image input is not supported - hint: provide the mmproj", 500)


def without_pdfs(request):
    if "file_data" in json.dumps(request.body):
        raise Refusal("Invalid value: 'file'.")


@pytest.mark.parametrize(
    ("vendor", "model_id", "server", "unread"),
    [
        (BedrockStandIn, "us.meta.llama4-scout", hello, ["a.png", "b.pdf", "c.gif"]),
        (GeminiStandIn, None, hello, ["c.gif"]),
        (OpenAIStandIn, "deepseek-chat", hello, ["a.png", "b.pdf", "c.gif"]),
        (OpenAIStandIn, "local", llama_cpp, ["a.png", "b.pdf", "c.gif"]),
        (OpenAIStandIn, "local", without_pdfs, ["b.pdf", "c.gif"]),
    ],
)
async def test_a_model_that_cannot_read_a_file_gets_a_note_and_the_user_is_told(
    bus, vendor, model_id, server, unread
):
    heard = []

    def script(request):
        server(request)
        heard.append(request)
        return "Answered."

    contents = {"a.png": image(), "b.pdf": pdf(), "c.gif": image("GIF"), "d.txt": b"Words"}
    with vendor(script) as model:
        async with embedded(bus, **settings_for(model, model_id)) as sayso, sayso.tab() as tab:
            files = [await attach(tab, name, content) for name, content in contents.items()]
            assert await tab.chat("Look.", files=files) == await tab.chat("Next.") == "Answered."
    assert [file["name"] for file in heard[0].files if "note" in file] == unread
    assert [ended.get("unread") for ended in tab.seen("turn.ended")] == [unread, None]


async def test_files_are_off_unless_the_operator_turns_them_on(bus):
    async with embedded(bus) as sayso, sayso.tab() as tab:
        assert "takes_files" not in await tab.frame("ready")
        assert (await upload(tab, "a.png", image()))["refusal"]["code"] == "no_files"
    assert await stored_files(bus) == []


async def test_what_is_past_a_limit_is_refused_at_its_first_piece(bus):
    async with embedded(bus, attachments=True, files_per_minute=3) as sayso, sayso.tab() as tab:

        async def refusal(**piece):
            piece = {"id": "u", "name": "a", "size": 9, "offset": 0, "data": "YQ==", **piece}
            return (await tab.ask("upload", "transferred", **piece)).get("refusal", {}).get("code")

        assert await refusal(size=FILE_BYTES + 1) == "file_too_large"
        assert await refusal(size=0) == "file_type"
        assert await refusal(size=1, data="AA==") == "file_type"
        assert await refusal(size=1, data="YWE=") == "bad_frame"
        assert [await refusal(), await refusal(offset=5)] == [None, "bad_frame"]
        assert await refusal() == "rate_limited"
    assert await stored_files(bus) == []


async def test_files_count_towards_the_stores_limit(bus):
    async with (
        embedded(bus, attachments=True, store_soft_limit=200_000) as sayso,
        sayso.tab() as tab,
    ):
        await attach(tab, "a.png", SCREENSHOT)
        assert (await upload(tab, "b.png", image()))["refusal"]["code"] == "store_full"


async def test_only_its_own_conversation_can_read_or_send_a_file(bus):
    async with embedded(bus, hello, attachments=True) as sayso, sayso.tab() as tab:
        file = await attach(tab, "../a\r\n.png", SCREENSHOT)
        assert file["name"] == ".._a__.png"
        assert await download(tab, file) == SCREENSHOT
        for other in (sayso.tab(tab.conversation, ticket=ticket("other")), sayso.tab()):
            async with other as stranger:
                assert await download(stranger, file) == "no_file"
                reply = await stranger.command("send", text="Look.", files=[file])
                assert reply["refusal"]["code"] == "no_file"

        sequence, _, digest = file["id"].partition("-")
        for id in (f"{int(sequence) - 1}-{digest}", f"{sequence}-0", "9" * 40, "x"):
            assert await download(tab, file | {"id": id}) == "no_file"
        for forged in ({"tokens": 1}, {"media_type": "text/plain"}):
            reply = await tab.command("send", text="Look.", files=[file | forged])
            assert reply["refusal"]["code"] == "no_file"
        reply = await tab.command("send", text="Look.", files=[file] * 5)
        assert reply["refusal"]["code"] == "bad_frame"


async def test_erasing_removes_files_also_those_that_come_after_it(bus):
    async with embedded(bus, hello, attachments=True) as sayso, sayso.tab() as tab:
        await tab.chat("Look.", files=[await attach(tab, "a.png", SCREENSHOT)])
        await tab.command("erase")
        assert await stored_files(bus) == []
        assert (await upload(tab, "late.png", image()))["refusal"]["code"] == "erased"

        async def are_gone():
            return await stored_files(bus) == []

        await eventually(are_gone)
        async with sayso.tab() as never_sent:
            await attach(never_sent, "b.png", image())
        await erase_user(bus, USER.owner, 30)
        assert await stored_files(bus) == []


async def test_retention_removes_the_files_of_idle_conversations_and_of_unsent_messages(bus):
    async with embedded(bus, hello, attachments=True) as sayso:
        async with sayso.tab() as idle, sayso.tab() as unsent, sayso.tab() as active:
            for tab in (idle, active):
                await tab.chat("Look.", files=[await attach(tab, "a.png", image())])
            await attach(unsent, "a.png", image())
            cutoff = datetime.now(UTC) + timedelta(microseconds=1)
            await active.chat("Still here.")
    await sweep(bus, replica(bus), cutoff)
    kept = {subjects.Address.of(each.subject) for each in await stored_files(bus)}
    assert kept == {address_of(active)}


async def test_a_refused_download_leaves_an_upload_on_the_same_socket_alone(bus):
    async with embedded(bus, hello, attachments=True) as sayso, sayso.tab() as tab:
        piece = {"id": "u", "name": "notes.txt", "size": 6, "data": b64encode(b"abc").decode()}
        await tab.ask("upload", "transferred", offset=0, **piece)
        assert await download(tab, {"id": "1-none", "size": 1}) == "no_file"
        last = await tab.ask("upload", "transferred", offset=3, **piece)
        assert await download(tab, last["file"]) == b"abcabc"
