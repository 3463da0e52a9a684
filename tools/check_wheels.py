"""Check that each wheel's library is what its tag promises. It needs LLVM's tools and GCC."""

import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MACH_O = ["name @rpath/libsalsalab.dylib", "minos 11.0"]
# By tag: the library's suffix, and what llvm-objdump must say of it.
EXPECTED = {
    "win_amd64": ("dll", ["file format coff-x86-64"]),
    "macosx_11_0_x86_64": ("dylib", ["file format mach-o 64-bit x86-64", *MACH_O]),
    "macosx_11_0_arm64": ("dylib", ["file format mach-o arm64", "LC_CODE_SIGNATURE", *MACH_O]),
    "manylinux_2_17_x86_64": ("so", ["file format elf64-x86-64", "SONAME libsalsalab.so"]),
}


def output(*command: str | Path) -> str:
    return " ".join(subprocess.check_output(command, text=True).split())


def functions(text: str) -> set[str]:
    return set(re.findall(r"salsa(?:lab|20)_\w+", text))


def exports(library: Path) -> set[str]:
    command = {
        ".dll": ["llvm-readobj", "--coff-exports"],
        ".dylib": ["llvm-objdump", "--macho", "--exports-trie"],
        ".so": ["llvm-nm", "--dynamic", "--defined-only"],
    }[library.suffix]
    return functions(output(*command, library))


def defined(processor: str, scratch: Path) -> set[str]:
    """The functions in native/, according to another compiler."""
    library = scratch / f"{processor}.so"
    if not library.exists():
        sources = ROOT.glob("native/*.c")
        output(f"{processor}-linux-gnu-gcc", "-Og", "-shared", "-fPIC", *sources, "-o", library)
    return exports(library)


def faults(wheel: Path, tag: str, scratch: Path) -> list[str]:
    suffix, phrases = EXPECTED[tag]
    zipfile.ZipFile(wheel).extractall(scratch / tag)
    package = scratch / tag / "salsalab"
    library = package / f"libsalsalab.{suffix}"
    headers = output("llvm-objdump", "--private-headers", library)
    wanted = defined("aarch64" if "arm64" in tag else "x86_64", scratch)
    files = [*ROOT.glob("native/*.[ch]"), *ROOT.glob("docs/*"), *ROOT.glob("notebooks/*.ipynb")]
    glibc = max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers)), default=0)
    return [
        *(f"lacks {phrase}" for phrase in phrases if phrase not in headers),
        *(f"does not export {name}" for name in sorted(wanted - exports(library))),
        *(f"lacks {f.name}" for f in files if not (package / f.relative_to(ROOT)).is_file()),
        *(f"also has {f.name}" for f in package.glob("libsalsalab.*") if f != library),
        *([f"needs glibc 2.{glibc}"] if glibc > 17 else []),
    ]


with tempfile.TemporaryDirectory() as directory:
    found = []
    for tag in EXPECTED:
        [wheel] = Path(sys.argv[1]).glob(f"*-py3-none-{tag}.whl")
        found += [f"{wheel.name} {fault}" for fault in faults(wheel, tag, Path(directory))]
sys.exit("\n".join(found) or None)
