import signal

import pytest

# A background job ignores these, and would hand that on to the commands that tests interrupt.
for name in "SIGINT", "SIGQUIT", "SIGHUP":
    if (
        hasattr(signal, name)
        and signal.getsignal(number := getattr(signal, name)) == signal.SIG_IGN
    ):
        signal.signal(number, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that are marked slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--all"):
        pytest.skip("slow: run it with --all")
