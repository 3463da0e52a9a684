"""A time limit on Python code that runs in this process."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import FrameType

_TICK = 0.1


def alarm(
    seconds: float, ring: Callable[[], object], processor_time: bool = False
) -> AbstractContextManager[None]:
    """After that long, `ring` is called amid the block's code, and again at every tick.

    An alarm stands still while another is set inside it. Only the main thread hears one.
    Windows counts seconds by the wall clock in either case.
    """
    if threading.current_thread() != threading.main_thread():
        return nullcontext()
    if sys.platform == "win32":
        return _by_thread(seconds, ring)
    return _by_timer(seconds, ring, processor_time)


@contextmanager
def _by_timer(seconds: float, ring: Callable[[], object], processor_time: bool) -> Iterator[None]:
    timer, number = signal.ITIMER_REAL, signal.SIGALRM
    if processor_time:
        timer, number = signal.ITIMER_VIRTUAL, signal.SIGVTALRM
    before = signal.signal(number, lambda *_: ring())
    outer = signal.setitimer(timer, seconds, _TICK)
    try:
        yield
    finally:
        signal.setitimer(timer, *outer)
        signal.signal(number, before)


@contextmanager
def _by_thread(seconds: float, ring: Callable[[], object]) -> Iterator[None]:
    """Windows has no timers that send signals, so a thread presses Ctrl-C, which ends a sleep."""
    due, over = threading.Event(), threading.Event()

    def handle(number: int, frame: FrameType | None) -> None:
        if due.is_set() and not over.is_set():
            ring()
        elif not due.is_set() and callable(before):  # the real Ctrl-C
            before(number, frame)

    def count(left: float) -> None:
        while not over.wait(_TICK):
            if signal.getsignal(signal.SIGINT) is handle and (left := left - _TICK) <= 0:
                due.set()
                signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, handle)
    (counter := threading.Thread(target=count, args=[seconds], daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        counter.join()
        signal.signal(signal.SIGINT, before)
