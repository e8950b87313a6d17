"""The demo's database: findings, access tokens, and a record of every call to its API."""

import hashlib
import json
import secrets
import sqlite3
from pathlib import Path
from typing import Any

from sayso.demo import sample

Row = dict[str, Any]

# Each script takes the database to its next version. `user_version` says how many have run.
_FIRST_SCHEMA = """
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
"""
_SECOND_SCHEMA = """
ALTER TABLE findings ADD status TEXT NOT NULL DEFAULT 'open';
ALTER TABLE findings ADD dueOn TEXT;
ALTER TABLE findings ADD trades TEXT NOT NULL DEFAULT '[]';
CREATE TABLE attachments (name TEXT NOT NULL, findingId INTEGER);
"""
_SCHEMAS = (_FIRST_SCHEMA, _SECOND_SCHEMA)

_SEED = """
INSERT INTO findings (text, section, fileId, page, x, y)
SELECT json_extract(value, '$.text'), json_extract(value, '$.section'),
       json_extract(value, '$.fileId'), json_extract(value, '$.page'),
       json_extract(value, '$.x'), json_extract(value, '$.y')
FROM json_each(?)
"""
_SEED_ATTACHMENTS = """
INSERT INTO attachments SELECT file.value, finding.key + 1
FROM json_each(?) AS finding, json_each(finding.value, '$.files') AS file
"""


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Store:
    """Use `transaction` to commit a call's change and the record of that call together."""

    def __init__(self, path: Path) -> None:
        self._database = self.transaction = sqlite3.connect(path)
        self._database.row_factory = sqlite3.Row
        self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        version = self._rows("PRAGMA user_version")[0]["user_version"]
        if missing := "".join(_SCHEMAS[version:]):
            with self.transaction:
                self._database.executescript(
                    f"BEGIN; {missing} PRAGMA user_version = {len(_SCHEMAS)};"
                )
                for seed in (_SEED, _SEED_ATTACHMENTS) if version == 0 else ():
                    self._database.execute(seed, [sample.FINDINGS])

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
        return self._findings(query, file, page)

    def finding(self, finding: int) -> Row | None:
        return next(iter(self._findings("SELECT * FROM findings WHERE id = ?", finding)), None)

    def _findings(self, query: str, *values: object) -> list[Row]:
        return [
            row | {"trades": json.loads(row["trades"]), "files": self.attachments(row["id"])}
            for row in self._rows(query, *values)
        ]

    def attachments(self, finding: int | None) -> list[str]:
        """With None, the files that were kept when their findings were deleted."""
        query = "SELECT name FROM attachments WHERE findingId IS ? ORDER BY rowid"
        return [row["name"] for row in self._rows(query, finding)]

    def add_finding(self, text: str, file: str | None, page: int | None) -> Row:
        query = "INSERT INTO findings (text, fileId, page) VALUES (?, ?, ?) RETURNING *"
        return self._findings(query, text, file, page)[0]

    def replace_finding(self, finding: Row) -> None:
        self._database.execute(
            """UPDATE findings SET text = :text, status = :status, fileId = :fileId, page = :page,
            dueOn = :dueOn, trades = :trades WHERE id = :id""",
            finding | {"trades": json.dumps(finding["trades"])},
        )

    def delete_finding(self, finding: int, *, erase_files: bool) -> None:
        if erase_files:
            self._rows("DELETE FROM attachments WHERE findingId = ?", finding)
        else:
            self._rows("UPDATE attachments SET findingId = NULL WHERE findingId = ?", finding)
        self._rows("DELETE FROM findings WHERE id = ?", finding)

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
