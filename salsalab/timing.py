"""The one timer. A machine's speed drifts, so contestants take turns, in shuffled order; and it
may be busy, so the clock stops while other programs have the processor."""

import random
import sys
import time
import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

# Does the work n times and returns the seconds that it took.
Stopwatch = Callable[[int], float]

TRIAL_SECONDS = 0.0005  # long beside the clock's grain, short beside the scheduler's
SECONDS_EACH = 1.0  # past this, a slow contestant gets fewer trials, though never under three


@dataclass(frozen=True)
class Reading:
    wall: float
    processor: float | None  # this thread's part of it; None if that is not the whole cost

    @property
    def seconds(self) -> float:
        return self.wall if self.processor is None else min(self.processor, self.wall)


def measure(work: Callable[[], object]) -> Reading:
    """Work that sleeps, or waits for a thread or a process, must be timed by the wall clock."""
    if sys.platform == "win32":  # whose thread clock ticks only 64 times a second
        start = time.perf_counter()
        work()
        return Reading(time.perf_counter() - start, None)
    waits = _waits()
    processor, wall = time.thread_time(), time.perf_counter()
    work()
    wall, processor = time.perf_counter() - wall, time.thread_time() - processor
    return Reading(wall, processor if _waits() == waits else None)


def _waits() -> int:
    """How often this thread has given up the processor of its own accord."""
    import resource

    return resource.getrusage(getattr(resource, "RUSAGE_THREAD", resource.RUSAGE_SELF)).ru_nvcsw


def clocked(repeat: Callable[[int], object]) -> Stopwatch:
    """For work that does its own repeating, as in a C loop."""
    return lambda loops: measure(partial(repeat, loops)).seconds


def stopwatch(work: Callable[[], object]) -> Stopwatch:
    return clocked(timeit.Timer(work).timeit)


class Costs(list[float]):
    """The seconds for doing the work once, as found in each trial."""

    busy = 0.0  # the share of the race during which other programs had our processor


def interleave(stopwatches: Sequence[Stopwatch], trials: int) -> list[Costs]:
    if trials < 3:
        raise ValueError(f"a median and a spread need at least 3 trials, not {trials}")
    plans = [_warm_up(watch) for watch in stopwatches]
    turns: list[list[int]] = [[] for _ in range(trials)]
    for who, (_, seconds) in enumerate(plans):
        share = min(max(int(SECONDS_EACH * max(trials / 15, 1) / seconds), 3), trials)
        for turn in range(share):
            turns[turn * trials // share].append(who)
    costs = [Costs() for _ in stopwatches]

    def trial(who: int) -> None:
        loops, seconds = plans[who]
        if seconds < 0.01:
            stopwatches[who](1)  # win the caches and the heap back from whoever ran last
        costs[who].append(stopwatches[who](loops) / loops)

    shuffler = random.Random(0)
    order = [who for turn in turns for who in shuffler.sample(turn, len(turn))]
    busy = _busy([measure(partial(trial, who)) for who in order])
    for each in costs:
        each.busy = busy
    return costs


def _busy(readings: Sequence[Reading]) -> float:
    """The share of the time that went to others. Only trials that never waited can tell."""
    telling = [reading for reading in readings if reading.processor is not None]
    wall = sum(reading.wall for reading in telling)
    return 1 - sum(reading.seconds for reading in telling) / wall if telling else 0.0


def _warm_up(watch: Stopwatch) -> tuple[int, float]:
    """How many loops make one trial, and how long we wait for them.

    For code in another process those differ: the trip there and back is no part of the trial.
    """

    def attempt(loops: int) -> tuple[float, float]:
        timed: list[float] = []
        waited = measure(lambda: timed.append(watch(loops))).seconds
        return timed[0], waited

    loops = 1
    while True:
        seconds, waited = attempt(loops)
        if TRIAL_SECONDS <= seconds < 0.1:  # perhaps only because the caches were cold
            seconds, waited = min((seconds, waited), attempt(loops))
        if seconds >= TRIAL_SECONDS or waited > SECONDS_EACH:
            return loops, max(seconds, waited)
        loops *= 2
