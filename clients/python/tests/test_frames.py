import html

import driftpen
import pandas as pd
import polars as pl
import pytest
from conftest import COLUMNS, TOKEN, orders


@pytest.mark.parametrize(("frame", "library"), [(pd.DataFrame, "pandas"), (pl.DataFrame, "polars")])
def test_frames_go_in_and_the_history_comes_out_as_one(client, frame, library):
    model = client.create_model(library, frame(orders(500)), task="regression", columns=COLUMNS)
    assert len(model.history(library=library)) == 0
    for first, delay in [(1000, 0), (2000, 2)]:
        rows = frame(orders(500, first, delay))
        assert model.send_batch(rows[["order_id", "distance", "zone", "eta"]])["rows"] == 500
        assert model.send_labels(rows[["order_id", "minutes"]])["matched"] == 500
        check = model.check()
    assert check.verdict in ("RETRAIN", "ESCALATE")
    history = model.history(library=library)
    assert isinstance(history, frame)
    assert [round(value) for value in history["value"]] == [2, 10]
    assert history["checked_at"][0] < history["checked_at"][1]
    assert history["checked_at"][0].utcoffset().total_seconds() == 0


def test_a_named_index_is_sent_as_a_column(model):
    rows = pd.DataFrame(orders(20, first=1000)).set_index("order_id")
    model.send_batch(rows.drop(columns="minutes"))
    assert model.send_labels(rows[["minutes"]])["matched"] == 20


def test_a_refusal_has_the_servers_words_and_a_correction_goes_through(model, tmp_path):
    rows = pd.DataFrame(orders(20, first=1000))
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert model.send_batch(tmp_path / "rows.csv", key="day") == model.send_batch(tmp_path / "rows.csv", key="day")
    with pytest.raises(driftpen.DriftpenError, match="other cells") as refusal:
        model.send_batch(rows.assign(eta=1))
    assert (refusal.value.status, refusal.value.code) == (409, "conflict")
    assert model.send_batch(rows.assign(eta=1), replace=True)["corrected"] == 20


def test_times_with_a_zone_are_cut_into_days_and_a_wrong_batch_is_taken_back(client):
    def day(number):
        at = pd.date_range(f"2026-03-0{number}", periods=100, freq="min", tz="Asia/Tokyo", unit="ns")
        return pd.DataFrame(orders(100, 1000 * number)).assign(at=at)

    model = client.create_model("timed", day(1), task="regression", columns={**COLUMNS, "time": "at"})
    wrong = model.send_batch(day(4))
    model.send_batch(pd.concat([day(2), day(3)]))
    assert model.remove_batch(wrong["batch_id"])["removed_rows"] == 100
    model.check(window={"by": "time", "period": "day"}, time_zone="Asia/Tokyo")
    assert list(model.history()["window_start"]) == [day(2)["at"][0], day(3)["at"][0]]


def test_live_traffic_needs_no_reference_and_any_route_can_be_called(client):
    client.create_model("bot", kind="traffic")
    assert client.call("PATCH", "models/bot", {"owner": "support"})["kind"] == "traffic"


def test_a_refused_reference_leaves_no_model_behind(client):
    with pytest.raises(driftpen.DriftpenError, match="no column `eta`"):
        client.create_model("again", [{"distance": 1}], task="regression", columns=COLUMNS)
    assert client.create_model("again", orders(50), task="regression", columns=COLUMNS).describe()["champion"]


def test_a_notebook_shows_the_report_with_its_text_as_text(model):
    assert "No rows were waiting" in model.check()._repr_html_()
    model.send_batch(pd.DataFrame(orders(300, first=1000)).assign(**{"<script>": 1}))
    check = model.check()
    page = check.html()
    assert "distance" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert f'sandbox srcdoc="{html.escape(page)}"' in check._repr_html_()


def test_a_server_that_is_down_is_an_error_with_no_status(dead_url):
    with pytest.raises(driftpen.DriftpenError, match="does not answer") as failure:
        driftpen.Client(dead_url, TOKEN).model("m").check()
    assert failure.value.status is None
