"""The demo's database: findings, access tokens, and a record of every call to its API."""

import hashlib
import secrets
import sqlite3
from pathlib import Path
from typing import Any

from sayso.demo import sample

Row = dict[str, Any]

_SCHEMA = """
CREATE TABLE findings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, section TEXT,
    fileId TEXT, page INTEGER, x INTEGER, y INTEGER
);
CREATE TABLE tokens (hash TEXT PRIMARY KEY);
CREATE TABLE calls (
    id INTEGER PRIMARY KEY, operation TEXT NOT NULL, status INTEGER NOT NULL, traceId TEXT,
    idempotencyKey TEXT, replayed INTEGER NOT NULL, arguments TEXT NOT NULL, reply TEXT
);
CREATE INDEX calls_by_key ON calls (idempotencyKey);
PRAGMA user_version = 1;
"""

_SEED = """
INSERT INTO findings (text, section, fileId, page, x, y)
SELECT json_extract(value, '$.text'), json_extract(value, '$.section'),
       json_extract(value, '$.fileId'), json_extract(value, '$.page'),
       json_extract(value, '$.x'), json_extract(value, '$.y')
FROM json_each(?)
"""


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Store:
    """Use `transaction` to commit a call's change and the record of that call together."""

    def __init__(self, path: Path) -> None:
        self._database = self.transaction = sqlite3.connect(path)
        self._database.row_factory = sqlite3.Row
        self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if self._rows("PRAGMA user_version") == [{"user_version": 0}]:
            with self.transaction:
                self._database.executescript(f"BEGIN; {_SCHEMA}")
                self._database.execute(_SEED, [sample.FINDINGS])

    def close(self) -> None:
        self._database.close()

    def _rows(self, query: str, *values: object) -> list[Row]:
        return [dict(row) for row in self._database.execute(query, values)]

    def issue_token(self) -> str:
        token = f"demo_{secrets.token_urlsafe(32)}"
        with self.transaction:
            self._rows("INSERT INTO tokens VALUES (?)", _hash(token))
        return token

    def knows_token(self, token: str) -> bool:
        return bool(self._rows("SELECT 1 FROM tokens WHERE hash = ?", _hash(token)))

    def findings(self, file: str | None, page: int | None) -> list[Row]:
        query = """SELECT * FROM findings
            WHERE fileId IS coalesce(?, fileId) AND page IS coalesce(?, page) ORDER BY id"""
        return self._rows(query, file, page)

    def add_finding(self, text: str, file: str | None, page: int | None) -> Row:
        query = "INSERT INTO findings (text, fileId, page) VALUES (?, ?, ?) RETURNING *"
        return self._rows(query, text, file, page)[0]

    def delete_finding(self, finding: int) -> bool:
        return bool(self._rows("DELETE FROM findings WHERE id = ? RETURNING id", finding))

    def record(self, call: Row) -> None:
        self._database.execute(
            """INSERT INTO calls VALUES (NULL, :operation, :status, :traceId,
            :idempotencyKey, :replayed, :arguments, :reply)""",
            call,
        )

    def first_call(self, idempotency_key: str) -> Row | None:
        query = "SELECT * FROM calls WHERE idempotencyKey = ? ORDER BY id LIMIT 1"
        return next(iter(self._rows(query, idempotency_key)), None)

    def calls(self) -> list[Row]:
        return self._rows("SELECT * FROM calls ORDER BY id")
