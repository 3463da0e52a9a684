"""A busy machine, played by false clocks; and what charts may say about their timings."""

import threading
import time

import pandas as pd
import pytest

from salsalab import bench, show, timing


def rows(**quartiles):
    columns = ["name", "low", "seconds", "high"]
    return pd.DataFrame([(name, *times) for name, times in quartiles.items()], columns=columns)


def test_the_turns_of_other_programs_are_left_out_and_reported(monkeypatch):
    clocks = {"own": 0.0, "wall": 0.0}

    def work():
        clocks["own"] += 0.002
        clocks["wall"] += 0.008

    monkeypatch.setattr(time, "thread_time", lambda: clocks["own"])
    monkeypatch.setattr(time, "perf_counter", lambda: clocks["wall"])
    monkeypatch.setattr(timing, "_waits", lambda: 0)
    frame = bench.race({"work": work}, None)
    assert frame["seconds"][0] == pytest.approx(0.002) and frame["busy"][0] == pytest.approx(0.75)
    assert "Disturbed: other programs had the processor for 75%" in (
        show.speed_bars(frame).get_supxlabel()
    )


def test_the_trip_to_another_process_does_not_shorten_its_trials(monkeypatch):
    clock = [0.0]

    def far_away(loops):
        clock[0] += 0.002
        return 2e-6 + loops * 1e-6  # its first loop finds the caches cold

    monkeypatch.setattr(time, "thread_time", lambda: clock[0])
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    assert timing.interleave([far_away], 3) == [pytest.approx([1e-6] * 3, rel=0.01)]


def test_work_that_sleeps_or_uses_a_thread_is_timed_by_the_wall_clock():
    def in_a_thread():
        (thread := threading.Thread(target=time.sleep, args=[0.02])).start()
        thread.join()

    for work in in_a_thread, lambda: time.sleep(0.02):
        reading = timing.measure(work)
        assert reading.processor is None and reading.seconds == reading.wall


def test_a_ratio_is_one_number_only_if_its_range_is_narrow():
    frame = rows(slow=(29.9, 30, 30.1), tight=(9.9, 10, 10.1), loose=(8, 10, 40))
    assert str(bench.time_ratio(frame.loc[0], frame.loc[1])) == "3.0"
    assert str(bench.time_ratio(frame.loc[0], frame.loc[2])) == "0.75 to 3.8"
    assert f"{bench.Spread.of([0.5, 0.6, 0.7, 0.8, 0.9]):.0%}" == "60% to 80%"


def test_overlapping_quartiles_are_a_tie():
    nan = float("nan")
    frame = rows(a=(1, 2, 3), b=(2.5, 3, 3.2), c=(3.1, 4, 4.1), unrun=(nan, nan, nan))
    assert show.in_the_lead(frame) == "a and b are too close to rank"
    assert show.in_the_lead(frame.drop(1)) == "a leads"


def test_one_unsteady_panel_marks_the_whole_figure():
    calm, unsteady = rows(a=(1, 1, 1.1)), rows(a=(1, 1.5, 2))
    assert "Disturbed" not in show.speed_bars(calm).get_supxlabel()
    picture, (top, bottom) = show.figure(2)
    show.speed_bars(unsteady, ax=top)
    show.speed_bars(calm, ax=bottom)
    assert "Disturbed: some quartiles lie 100% apart" in picture.get_supxlabel()


def test_each_contestant_has_a_colour_of_its_own_in_every_panel():
    frame = rows(**{f"backend {i}": (1, 1, 1) for i in range(15)})
    frame = frame.assign(size=64, kind="C", **{"MB/s": 1})
    _, (top, bottom) = show.figure(2, size=(7, 9))
    show.speed_by_size(frame[:10], ax=top)
    show.speed_by_size(frame[9:], ax=bottom)
    looks = {(line.get_label(), line.get_color()) for line in [*top.lines, *bottom.lines]}
    assert len(looks) == len({colour for _, colour in looks}) == 15
