"""How the Makefile makes and mends .venv, tried in a copy with stand-ins for Python and pip."""

import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, need_program

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the Makefile is not for Windows")

# It runs the Makefile's question under a false identity, and makes a .venv whose scripts name
# their interpreter by its full path, as real ones do.
PYTHON = """#!/bin/sh
case $1 in
-c) exec "{real}" -c "import platform, sys
sys.version_info, sys.platform, platform.machine = {version}, '{system}', lambda: 'x86_64'
$2" ;;
-m) [ "$3" != --clear ] || rm -rf .venv
    mkdir -p .venv/bin && cp "$0" .venv/bin/python
    for tool in pip salsalab; do
        printf '#!/bin/sh\\nexec "%s" %s "$@"\\n' "$(pwd -P)/.venv/bin/python" $tool \\
            >.venv/bin/$tool
        chmod +x .venv/bin/$tool
    done ;;
*)  echo "ran $1 $2 from $0 on {version}" ;;
esac
"""


@pytest.fixture
def checkout(tmp_path):
    need_program("make")
    (tmp_path / "bin").mkdir()
    for tool in "make", "grep", "touch", "rm", "mkdir", "cp", "chmod":
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    (folder := tmp_path / "my course").mkdir()
    for name in "Makefile", "pyproject.toml", "CMakeLists.txt":
        shutil.copy(ROOT / name, folder)
    add_python(folder, "python3", (3, 11))
    return folder


def add_python(checkout, name, version, system="linux"):
    path = checkout.parent / "bin" / name
    path.write_text(PYTHON.format(real=sys.executable, version=version, system=system))
    path.chmod(0o755)
    return path


def make_lab(checkout, *arguments):
    environment = {"PATH": str(checkout.parent / "bin")}
    command = ["make", "lab", *arguments]
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)


def assert_set_up(checkout, version, *arguments):
    done = make_lab(checkout, *arguments)
    assert done.returncode == 0, done.stderr
    for step in "pip install", "salsalab lab":
        assert f"ran {step} from {checkout.resolve()}/.venv/bin/python on {version}" in done.stdout


def test_a_sound_venv_is_kept(checkout):
    assert_set_up(checkout, (3, 11))
    again = make_lab(checkout).stdout
    assert "ran salsalab lab" in again and "pip install" not in again


@pytest.mark.parametrize(("version", "system"), [((3, 9), "linux"), ((3, 14), "darwin")])
def test_the_wrong_python_stops_with_the_cure_until_there_is_another(checkout, version, system):
    add_python(checkout, "python3", version, system)
    done = make_lab(checkout)
    assert done.returncode != 0 and "needs Python 3.11 or later" in done.stderr
    assert not (checkout / ".venv").exists()
    add_python(checkout, "python3.12", (3, 12), system)
    assert_set_up(checkout, (3, 12))


def test_a_named_python_is_used(checkout):
    assert_set_up(checkout, (3, 14), f"PYTHON={add_python(checkout, 'mine', (3, 14))}")


def test_a_venv_of_an_old_python_is_made_again(checkout):
    subprocess.run([add_python(checkout, "old", (3, 9)), "-m", "venv"], cwd=checkout, check=True)
    assert_set_up(checkout, (3, 11))


@pytest.mark.parametrize("lost", ["pip", "python"])
def test_a_broken_venv_is_made_again(checkout, lost):
    make_lab(checkout)
    (checkout / ".venv/bin" / lost).unlink()
    assert_set_up(checkout, (3, 11))


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_a_venv_from_another_folder_is_made_again(checkout, transfer):
    make_lab(checkout)
    transfer(checkout, elsewhere := checkout.with_name("elsewhere"))
    assert_set_up(elsewhere, (3, 11))
