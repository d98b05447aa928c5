"""The server's models, as a notebook, a pipeline or a serving process uses them."""

from __future__ import annotations

import html
import json
import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self, overload
from urllib.parse import quote

from ._http import DriftpenError, Server
from ._log import LogQueue, LogSettings, LogStats
from ._tables import Row, Table, encode_table

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Json = dict[str, Any]
HistoryList = Literal["checks", "investigations", "versions", "incidents"]

_TRIES = 4
_FLUSH_SECONDS = 30.0


class Client:
    """A Driftpen server. Making one sends nothing. It may be shared by threads, and may cross a fork.

    `url` and `token` default to DRIFTPEN_URL and DRIFTPEN_TOKEN, and `timeout` is the seconds to wait for an answer.
    Logged rows are sent every `log_interval` seconds. At most `log_capacity` wait, and later ones are dropped.
    At exit, those that wait get `exit_timeout` seconds.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 600,
        log_interval: float = 1,
        log_capacity: int = 100_000,
        exit_timeout: float = 5,
    ) -> None:
        if not log_interval > 0:
            raise ValueError("`log_interval` must be above 0.")
        url = url or os.environ.get("DRIFTPEN_URL") or "http://127.0.0.1:3000"
        self._server = Server(url, (token or os.environ.get("DRIFTPEN_TOKEN", "")).strip(), timeout)
        self._settings = LogSettings(log_interval, log_capacity, exit_timeout)
        self._queues: dict[int, LogQueue] = {}

    def model(self, name: str) -> Model:
        """A model that is registered already. This sends nothing."""
        return Model(self, name)

    def create_model(
        self,
        name: str,
        reference: Table | None = None,
        *,
        task: Literal["classification", "regression"] | None = None,
        columns: Mapping[str, Any] | None = None,
        **definition: Any,
    ) -> Model:
        """Registers a model with its reference if given. `definition` holds any other key of `POST /api/models`."""
        encoded = None if reference is None else encode_table(reference)
        given = {"task": task, "columns": None if columns is None else dict(columns)}
        fields = {"name": name, **{key: value for key, value in given.items() if value is not None}, **definition}
        model = self.model(self.call("POST", "models", fields)["name"])
        if encoded is None:
            return model
        body, content_type = encoded
        try:
            self._server.call("PUT", f"{model._path}/reference", body, content_type=content_type, tries=_TRIES)
        except DriftpenError as error:
            # So that the same call can be made again, with its columns or its frame mended.
            if not error.is_temporary:
                self._server.call("DELETE", model._path)
            raise
        return model

    def call(self, method: str, route: str, body: Mapping[str, Any] | None = None) -> Any:
        """Calls any route that speaks JSON. `route` is what follows `/api/`, as in `approvals?status=pending`."""
        encoded = None if body is None else json.dumps(dict(body)).encode()
        return self._server.call(method, f"/api/{route}", encoded, tries=_TRIES if method == "GET" else 1)

    @property
    def stats(self) -> LogStats:
        return self._queue().stats()

    def flush(self, timeout: float = _FLUSH_SECONDS) -> bool:
        """Waits until all that was logged so far is sent or dropped. False if the time ran out."""
        return self._queue().flush(timeout)

    def close(self) -> None:
        """Does what exit does: flushes, reports what is left as dropped, and ends the thread."""
        self._queue().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> Json:
        return {**self.__dict__, "_queues": {}}

    def _queue(self) -> LogQueue:
        # A forked child must not send its parent's rows, and has none of its threads. Servers that fork in C run no
        # hook of Python's, so the process is asked for each time.
        pid = os.getpid()
        return self._queues.get(pid) or self._queues.setdefault(pid, LogQueue(self._server, self._settings))


class Model:
    """Comes from `Client.model` or `Client.create_model`."""

    def __init__(self, client: Client, name: str) -> None:
        self.name = name
        self._client = client
        self._server = client._server
        self._path = f"/api/models/{quote(name, safe='')}"

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    def log(self, row: Row) -> None:
        """Queues one row for the background. It never waits for the server, and never raises."""
        self._client._queue().put(f"{self._path}/batches", row)

    def log_label(self, row: Row) -> None:
        """As `log`, for a late label: a row of the id's column and the label's."""
        self._client._queue().put(f"{self._path}/labels", row)

    def set_reference(self, table: Table) -> Json:
        return self._upload("PUT", "reference", table)

    def send_batch(self, table: Table, *, key: str | None = None, replace: bool = False) -> Json:
        """Stores rows, and gives their receipt. A `key` that comes again stores nothing. `replace` corrects rows."""
        return self._upload("POST", "batches?replace=true" if replace else "batches", table, key or uuid.uuid4().hex)

    def send_labels(self, table: Table) -> Json:
        """Stores late labels, and gives how many matched a row."""
        return self._upload("POST", "labels", table)

    def remove_batch(self, batch_id: int) -> Json:
        """Takes a batch out of every window, problem and training set. Its receipt has the id."""
        return dict(self._server.call("DELETE", f"{self._path}/batches/{int(batch_id)}"))

    def check(self, *, window: Mapping[str, Any] | None = None, time_zone: str = "UTC") -> Check:
        """Checks the rows since the last check, with those that this process has logged.

        A `window`, as in a schedule, cuts them into several checks. The answer is then the newest.
        """
        if not self._client.flush():
            raise DriftpenError(
                f"Logged rows still wait, so nothing was checked. {self._client.stats.last_error or ''}"
            )
        cutting = None if window is None else json.dumps({"window": dict(window), "time_zone": time_zone}).encode()
        answer = self._server.call("POST", f"{self._path}/checks", cutting)
        return Check(self, answer["check"], answer["investigation"])

    def describe(self) -> Json:
        """The model, with its condition, champion and versions."""
        return dict(self._server.call("GET", self._path, tries=_TRIES))

    @overload
    def history(self, of: HistoryList = ..., *, library: Literal["pandas"] = ...) -> pd.DataFrame: ...
    @overload
    def history(self, of: HistoryList = ..., *, library: Literal["polars"]) -> pl.DataFrame: ...
    def history(self, of: HistoryList = "checks", *, library: str = "pandas") -> pd.DataFrame | pl.DataFrame:
        """One of the model's lists as a frame, oldest first, with its times in UTC."""
        rows = self._server.call("GET", f"{self._path}/export?list={quote(of)}", tries=_TRIES)[::-1]
        times = [name for name in (rows[0] if rows else []) if name.endswith(("_at", "_start", "_end"))]
        if library == "polars":
            import polars as pl

            as_times = pl.col(times).cast(pl.String).str.to_datetime("%+", time_zone="UTC")
            return pl.DataFrame(rows, infer_schema_length=None).with_columns(as_times)
        import pandas as pd

        frame = pd.DataFrame(rows)
        return frame.assign(**{name: pd.to_datetime(frame[name], utc=True, format="ISO8601") for name in times})

    def _upload(self, method: str, route: str, table: Table, key: str | None = None) -> Json:
        body, content_type = encode_table(table)
        path = f"{self._path}/{route}"
        return dict(self._server.call(method, path, body, content_type=content_type, key=key, tries=_TRIES))


@dataclass(frozen=True, repr=False)
class Check:
    """A check as the API gives it, with the investigation that it opened, if any. A notebook shows its report."""

    model: Model
    report: Json
    investigation: Json | None

    @property
    def status(self) -> Literal["stable", "drifted", "broken", "insufficient_data"]:
        return self.report["status"]  # type: ignore[no-any-return]

    @property
    def verdict(self) -> Literal["RETRAIN", "IGNORE", "ESCALATE"] | None:
        run = self.investigation
        return run.get("proposal", run).get("verdict") if run else None

    def html(self) -> str:
        """The report as one page that needs no network."""
        if "id" not in self.report:
            raise DriftpenError("No rows were waiting, so this check has no report.", "not_found", 404)
        path = f"{self.model._path}/checks/{self.report['id']}/report"
        return self.model._server.fetch("GET", path, tries=_TRIES).decode()

    def __repr__(self) -> str:
        rows = self.report["rows"]["current"]
        return f"Check({self.model.name!r}, status={self.status!r}, rows={rows}, verdict={self.verdict!r})"

    def _repr_html_(self) -> str:
        heading = f"<pre>{html.escape(repr(self))}</pre>"
        try:
            page = html.escape(self.html())
        except DriftpenError as error:
            return f"{heading}<p>{html.escape(str(error))}</p>"
        # In a frame, its styles and the notebook's leave each other alone.
        style = "width: 100%; height: 48rem; border: 0"
        return f'{heading}<iframe title="Report of the check" sandbox srcdoc="{page}" style="{style}"></iframe>'
