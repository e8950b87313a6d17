"""Small files of each kind, and a socket client's way of moving them."""

import random
import secrets
from base64 import b64decode, b64encode
from io import BytesIO

from PIL import Image
from pypdf import PdfWriter

from sayso.contracts.attachments import PIECE_BYTES


def image(kind="PNG", size=(40, 30), color="teal"):
    Image.new("RGB", size, color).save(content := BytesIO(), kind)
    return content.getvalue()


def noise(side):
    """A PNG that does not compress, of about three bytes a pixel."""
    pixels = random.Random(side).randbytes(3 * side * side)
    Image.frombytes("RGB", (side, side), pixels).save(content := BytesIO(), "PNG")
    return content.getvalue()


def pdf(pages=1, password=None):
    writer = PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(200, 200)
    if password:
        writer.encrypt(password)
    writer.write(content := BytesIO())
    return content.getvalue()


async def upload(tab, name, content):
    """The last answer, which has a `file` or a `refusal`."""
    for offset in range(0, len(content) or 1, PIECE_BYTES):
        data = b64encode(content[offset : offset + PIECE_BYTES]).decode()
        piece = {"name": name, "size": len(content), "offset": offset, "data": data}
        answer = await tab.ask("upload", "transferred", id=secrets.token_hex(8), **piece)
        if "refusal" in answer:
            break
    return answer


async def attach(tab, name, content):
    return (await upload(tab, name, content))["file"]


async def download(tab, file):
    """The bytes, or the refusal's code."""
    pieces = []
    while sum(map(len, pieces)) < file["size"]:
        answer = await tab.ask(
            "download", "transferred", id="d", file=file["id"], piece=len(pieces)
        )
        if "refusal" in answer:
            return answer["refusal"]["code"]
        pieces.append(b64decode(answer["data"]))
    return b"".join(pieces)
