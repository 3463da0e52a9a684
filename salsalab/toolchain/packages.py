"""Optional software: how each system installs it, and where it is then found."""

import ctypes.util
import os
import sys
from pathlib import Path

_AVR = "brew tap osx-cross/avr, then brew install"
_MSYS2 = "with MSYS2, pacman -S mingw-w64-ucrt-x86_64-"
# name: (Debian's packages, what to do on a Mac, what to do on Windows)
_PACKAGES = {
    "C": ("gcc", "xcode-select --install", f"{_MSYS2}gcc, and put its ucrt64\\bin on the PATH"),
    "C++": ("g++", "xcode-select --install", f"{_MSYS2}gcc"),
    "libsodium": ("libsodium-dev", "brew install libsodium", f"{_MSYS2}libsodium"),
    "OpenSSL": ("libssl-dev", "brew install openssl", f"{_MSYS2}openssl"),
    "libgcrypt": ("libgcrypt20-dev", "brew install libgcrypt", f"{_MSYS2}libgcrypt"),
    "Crypto++": ("g++ libcrypto++-dev", "brew install cryptopp", f"{_MSYS2}crypto++"),
    "avr": ("gcc-avr avr-libc", f"{_AVR} avr-gcc", ""),
    "simavr": ("simavr", f"{_AVR} simavr", ""),
    "esp8266": ("gcc-xtensa-lx106 picolibc-xtensa-lx106-elf", "", ""),
    "valgrind": ("valgrind", "", ""),
    "perf": ("linux-perf", "", ""),
}


def how_to_install(name: str) -> str:
    debian, mac, windows = _PACKAGES[name]
    advice = {"darwin": mac, "win32": windows}.get(sys.platform, f"apt install {debian}")
    return advice or f"use Linux or the dev container, and there apt install {debian}"


def _homebrew() -> list[Path]:
    """Where a Mac may have libraries that its compiler and its loader do not look for."""
    if sys.platform != "darwin":
        return []
    places = filter(None, [os.environ.get("HOMEBREW_PREFIX"), "/opt/homebrew", "/usr/local"])
    return [place for place in map(Path, dict.fromkeys(places)) if (place / "lib").is_dir()]


def search_flags() -> list[str]:
    """For the compiler to find installed headers and libraries."""
    return [flag for at in _homebrew() for flag in (f"-I{at / 'include'}", f"-L{at / 'lib'}")]


def find_library(name: str) -> str | None:
    """A shared library to load, by the name that `-l` would take."""
    found = [file for at in _homebrew() for file in at.glob(f"lib/lib{name}.dylib")]
    if sys.platform == "win32":  # as libsodium.dll, or with a version as libsodium-26.dll
        found = [file for at in os.get_exec_path() for file in Path(at).glob(f"lib{name}*.dll")]
    return str(found[0]) if found else ctypes.util.find_library(name)
