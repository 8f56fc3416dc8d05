"""A made-up conversation of 100,000 rows that goes on, as the pages and events of the protocol."""

import time
from collections.abc import Callable
from threading import RLock
from typing import Any

Json = dict[str, Any]

HISTORY_ROWS = 100_000
OBJECT_ROWS = 200
SERVICES = ("checkout", "search", "billing", "inventory", "mailer", "gateway", "ledger")
REVIEW = """\
The **{service}** service retries without a ceiling, so one slow shard holds every worker.

```python
delay = min(CEILING, BASE * 2**attempt)
```

| | p50 | p99 |
| --- | ---: | ---: |
| Before | 41 ms | {p99} ms |
| After | 38 ms | 112 ms |
"""


def milliseconds() -> int:
    return int(time.time() * 1000)


def history_row(index: int) -> Json:
    """Each turn is a prompt, a thought, a tool call and a reply."""
    turn, step = divmod(index, 4)
    service = SERVICES[turn % len(SERVICES)]
    if step == 0:
        return {"role": "user", "text": f"Alert {turn + 1}: why is `{service}` slow?"}
    if step == 1:
        return {"role": "thinking", "text": "Latency rose with no deploy, so I'll read the logs."}
    if step == 2:
        log = f"\x1b[33mWARN\x1b[0m {service}: attempt 9 of shard {turn % 16} timed out\n"
        output = {"row": index % OBJECT_ROWS, "kind": "terminal", "preview": log}
        call = {"name": "Bash", "argument": f"tail {service}.log", "status": "done"}
        calls = [call | {"output": output | {"totalBytes": len(log.encode())}}]
        return {"role": "tool_run", "text": f"Bash tail {service}.log", "calls": calls}
    return {"role": "assistant", "text": REVIEW.format(service=service, p99=900 + turn % 700)}


class Transcript:
    """Object `n` holds the rows from `n * OBJECT_ROWS` on. Only new rows are kept in memory."""

    def __init__(self) -> None:
        self.lock = RLock()
        self.listeners: set[Callable[[Json], None]] = set()
        self.started = milliseconds()
        self.added: list[Json] = []

    def __len__(self) -> int:
        return HISTORY_ROWS + len(self.added)

    def row(self, index: int) -> Json:
        if index < HISTORY_ROWS:
            row = history_row(index) | {"at": self.started - 20_000 * (HISTORY_ROWS - index)}
        else:
            row = self.added[index - HISTORY_ROWS]
        return row | {"rawStart": index % OBJECT_ROWS, "rawEnd": index % OBJECT_ROWS + 1}

    def page(self, number: int | None = None, start: int = 0, end: int = OBJECT_ROWS) -> Json:
        """A range of an object, or of the newest. An object here always fits in one page."""
        with self.lock:
            newest = (len(self) - 1) // OBJECT_ROWS
            number = newest if number is None else number
            if not 0 <= number <= newest:
                raise IndexError(number)
            first = number * OBJECT_ROWS
            total = min(OBJECT_ROWS, len(self) - first)
            end = min(max(end, 0), total)
            start = min(max(start, 0), end)
            return {
                "version": 1,
                "objectId": str(number),
                "rows": [self.row(first + row) for row in range(start, end)],
                "sourceRange": {"start": start, "end": end, "totalRows": total},
                "prevObjectId": str(number - 1) if number > 0 else None,
                "nextObjectId": str(number + 1) if number < newest else None,
                "share": {"start": first / len(self), "end": (first + total) / len(self)},
                "mayRepeat": False,
                "historyComplete": False,
                "incomplete": True,
            }

    def locate(self, fraction: float) -> Json:
        number, row = divmod(round(min(max(fraction, 0), 1) * (len(self) - 1)), OBJECT_ROWS)
        return {"objectId": str(number), "row": row}

    def add(self, role: str, text: str) -> int:
        """Adds a row, and gives its index."""
        with self.lock:
            index = len(self)
            self.added.append({"role": role, "text": text, "at": milliseconds()})
            self.publish({"type": "rows", "page": self.page(start=index % OBJECT_ROWS)})
            return index

    def extend(self, index: int, text: str) -> None:
        with self.lock:
            row = self.added[index - HISTORY_ROWS]
            number, raw = divmod(index, OBJECT_ROWS)
            key = {"objectId": str(number), "rawStart": raw}
            offset = len(row["text"].encode())
            row["text"] += text
            self.publish({"type": "delta", **key, "offset": offset, "text": text})

    def publish(self, event: Json) -> None:
        for listener in self.listeners:
            listener(event)
