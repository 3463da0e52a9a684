import pytest
from helpers import assert_one_line, salsalab

from salsalab import available_backends, missing_backends


@pytest.mark.parametrize(
    "name",
    ["lab", "info", "selftest", "bench", "check", "assign", "grade", "crypt", "seal", "open"],
)
def test_every_command_has_examples(name):
    assert f"salsalab {name}" in salsalab(name, "--help").stdout.decode().partition("examples:")[2]


def test_info_lists_every_backend_and_why_any_is_missing():
    said = salsalab("info").stdout.decode()
    assert all(text in said for text in [*available_backends(), *missing_backends().values()])


def test_selftest_passes_and_a_wrong_vector_fails_it(tmp_path):
    done = salsalab("selftest", "-n", 2, "--backend", "auto")
    assert done.returncode == 0 and done.stdout.endswith(b" passed, 0 failed\n")
    fields = f"key = {'00' * 16}\nIV = {'00' * 8}\nstream[0..0] = 66\nxor-digest = {'00' * 64}"
    (tmp_path / "vectors").write_text(f"Set 1, vector#  0:\n{fields}")
    done = salsalab("selftest", "--backend", "bigint", "--vectors", tmp_path / "vectors")
    assert done.returncode == 1 and b"bytes 0 to 0 differ" in done.stdout
    assert_one_line(salsalab("selftest", "--backend", "abacus"), "These run here")
