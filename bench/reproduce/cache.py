"""Every finished fit is stored at once, so that an interrupted run resumes."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Key = tuple[object, ...]


class Cache:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(path, isolation_level=None, timeout=60)
        self.db.execute("pragma journal_mode = wal")
        self.db.execute("pragma synchronous = normal")
        self.db.execute("create table if not exists fits (key text primary key, record text)")

    def get(self, key: Key) -> Record | None:
        query = "select record from fits where key = ?"
        row = self.db.execute(query, (json.dumps(key),)).fetchone()
        return dict(json.loads(row[0])) if row else None

    def ensure(self, key: Key, compute: Callable[[], Record]) -> Record:
        record = self.get(key)
        if record is None:
            record = compute()
            self.db.execute(
                "replace into fits values (?, ?)", (json.dumps(key), json.dumps(record))
            )
        return record

    def clear(self) -> None:
        self.db.execute("delete from fits")
