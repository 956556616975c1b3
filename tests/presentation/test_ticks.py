"""A figure's ticks are matplotlib's own, so they follow what a user does to it."""

import io
import os
import pickle
import signal
import threading
import time

import matplotlib
import pytest
from bs4 import BeautifulSoup
from pytest import approx
from support.truths import report_of

from brier_report import evaluate
from brier_report.presentation.figures.style import house_style

pytestmark = pytest.mark.quick


def texts(figure):
    return [text.get_text() for text in BeautifulSoup(figure.svg(), "html.parser").select("text")]


@pytest.mark.parametrize(("low", "high"), [(0.31, 0.39), (0.5, 0.5004), (0.5000001, 0.5000009), (0, 3e-7), (0.9, 0.1)])
def test_zooming_gives_new_ticks_that_each_say_where_they_are(low, high):
    figure = report_of("true").figure("roc")
    figure.axes[0].set(xlim=(low, high), ylim=(low, high))
    for axis in (figure.axes[0].xaxis, figure.axes[0].yaxis):
        places, labels = axis.get_ticklocs(), [label.get_text() for label in axis.get_ticklabels()]
        assert len(places) >= 3
        assert all(min(low, high) <= place <= max(low, high) for place in places)
        assert [float(label.replace("−", "-")) for label in labels] == approx(list(places), abs=1e-12)
    assert {*texts(figure)} == {*labels, "Share of non-events alerted", "Share of events caught"}


def test_chosen_ticks_replace_ours():
    figure = report_of("true").figure("roc")
    figure.axes[0].set_xticks([0.25, 0.75])
    figure.axes[0].set_yticks([])
    assert [text for text in texts(figure) if text[0].isdigit()] == ["0.25", "0.75"]


def test_a_tick_chosen_over_time_takes_its_periods_name():
    figure = pickle.loads(pickle.dumps(report_of("true", issued_at="at").figure("score_over_time")))
    figure.axes[0].set_xticks([1, 3])
    assert [text for text in texts(figure) if text.startswith("2026")] == ["2026-02-15", "2026-04-15"]


def test_a_segments_name_is_never_read_as_mathematics():
    names = ["$5 to $10", r"$\nonsense$"]
    report = evaluate(probability=[0.3, 0.6] * 60, outcome=[0, 1, 1] * 40, segments={"price": names * 60})
    figure = report.figure("segments:price")
    figure.savefig(io.BytesIO(), format="png")
    assert {*names} <= {*texts(figure)}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_while_another_thread_draws_can_draw_and_keeps_the_users_settings():
    figure, is_drawing = report_of("true").figure("roc"), threading.Event()
    size = matplotlib.rcParams["font.size"]

    def draw_slowly():
        with house_style():
            is_drawing.set()
            time.sleep(0.3)

    thread = threading.Thread(target=draw_slowly)
    thread.start()
    is_drawing.wait()
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            os._exit(0 if "<svg" in figure.svg() and matplotlib.rcParams["font.size"] == size else 1)
        finally:
            os._exit(2)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
