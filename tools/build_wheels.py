"""Build wheels that carry the C library, so that whoever installs one needs no compiler.

Zig's C compiler builds for every platform from any one of them.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Platform(NamedTuple):
    tag: str
    target: str  # Zig's name for it, with the oldest system that the tag promises
    library: str
    flags: tuple[str, ...] = ()


# Code compiled at run time links to the library, and finds it again by these names.
ELF = ("-Wl,-soname,libsalsalab.so",)
MACH_O = ("-Wl,-install_name,@rpath/libsalsalab.dylib",)
PLATFORMS = {
    "windows": Platform("win_amd64", "x86_64-windows-gnu", "libsalsalab.dll"),
    "macos-intel": Platform("macosx_11_0_x86_64", "x86_64-macos.11.0", "libsalsalab.dylib", MACH_O),
    "macos-arm": Platform("macosx_11_0_arm64", "aarch64-macos.11.0", "libsalsalab.dylib", MACH_O),
    "linux": Platform("manylinux_2_17_x86_64", "x86_64-linux-gnu.2.17", "libsalsalab.so", ELF),
}


def run(module: str, *arguments: str | Path) -> str:
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def bare_wheel(scratch: Path) -> Path:
    """Everything but the library."""
    no_compiler = "--config-settings=cmake.define.CMAKE_C_COMPILER=OFF"
    run("pip", "wheel", "--no-deps", no_compiler, "--wheel-dir", scratch, ROOT)
    [wheel] = scratch.glob("*.whl")
    return wheel


def link_dll(objects: list[Path], library: Path) -> None:
    """`zig cc` would spend minutes building MinGW's run time, for a few functions in ntdll."""
    names, imports = library.with_name("ntdll.def"), library.with_name("ntdll.lib")
    names.write_text("LIBRARY ntdll.dll\nEXPORTS\nmemcpy\nmemmove\nmemset\nstrcmp\n__chkstk\n")
    run("ziglang", "dlltool", "-m", "i386:x86-64", "-d", names, "-l", imports)
    flags = ["-lldmingw", "-dll", "-noentry", "-alternatename:___chkstk_ms=__chkstk"]
    run("ziglang", "lld-link", *flags, "-export-all-symbols", f"-out:{library}", *objects, imports)


def compile_library(platform: Platform, scratch: Path) -> Path:
    library = scratch / platform.library
    cc = ["ziglang", "cc", "-target", platform.target, "-std=gnu11", "-O2", "-g0"]
    objects = {source: scratch / f"{source.stem}.o" for source in sorted(ROOT.glob("native/*.c"))}
    for source, output in objects.items():
        run(*cc, "-fPIC", "-c", source, "-o", output)
    if library.suffix == ".dll":
        link_dll(list(objects.values()), library)
    else:
        run(*cc, "-shared", "-s", *platform.flags, *objects.values(), "-o", library)
    return library


def build(platform: Platform, bare: Path, destination: Path) -> Path:
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        run("wheel", "unpack", "--dest", scratch, bare)
        [package] = scratch.glob("*/salsalab")
        shutil.copy(compile_library(platform, scratch), package)
        run("wheel", "pack", "--dest-dir", scratch, package.parent)
        name = run("wheel", "tags", "--platform-tag", platform.tag, scratch / bare.name)
        return Path(shutil.copy(scratch / name, destination))


def main() -> None:
    choices = ", ".join(PLATFORMS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="*", help=f"any of {choices} (default: all)")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist/")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.platforms if name not in PLATFORMS]:
        parser.error(f"unknown platform {unknown[0]}: choose from {choices}")
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor() as pool:
        bare = bare_wheel(Path(directory))
        platforms = [PLATFORMS[name] for name in arguments.platforms or PLATFORMS]
        for wheel in pool.map(lambda platform: build(platform, bare, arguments.out), platforms):
            print(wheel)


if __name__ == "__main__":
    main()
