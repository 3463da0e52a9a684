"""Building and calling a folder of C in ECRYPT's interface, as eSTREAM's ciphers were published."""

import os
import shlex
from pathlib import Path

from salsalab.bench.contestants import SET_KEY_AND_NONCE, Case
from salsalab.bench.hosted import Hosted, call
from salsalab.bench.loops import C_FOLDER
from salsalab.bench.profilers import SAMPLE, Run
from salsalab.handin.c.build import ECRYPT_HEADERS, LINKING, CBuild
from salsalab.handin.calls import Obstacle, Request
from salsalab.handin.sources import Sources
from salsalab.toolchain.processes import split

# The prefix of each interface's functions, and its header
INTERFACES = {"ECRYPT_": "ecrypt-sync.h", "ECRYPT_AE_": "ecrypt-sync-ae.h"}
_FUNCTIONS = "init keysetup encrypt_bytes process_bytes encrypt_blocks process_blocks".split()  # noqa: SIM905
_AS_ECRYPT_DID = ["-DECRYPT_API", "-includestring.h"]
_SPARE = 64  # bytes after a message, for ciphers that finish it a whole word at a time


class EcryptProgram(Hosted):
    """Reads the folder. `link` then builds one of its `versions`, each the name of a file."""

    def __init__(self, sources: Sources, flags: str) -> None:
        super().__init__()
        self._sources, self._flags = sources, [*split(flags), *_AS_ECRYPT_DID]
        self._folder = CBuild(sources, self._flags, self.scratch)
        self.versions = {
            file: prefix
            for file, unit in self._folder.units.items()
            for prefix in reversed(INTERFACES)
            if f"{prefix}ivsetup" in unit.public
        }
        if not self.versions:
            problems = self._folder.problems or self._folder.errors()
            raise Obstacle([*problems, "No C file in it defines ECRYPT_ivsetup."][0])

    def link(self, file: str) -> None:
        prefix, units = self.versions[file], self._folder.units
        units[file].mentions |= {start + name for start in INTERFACES for name in _FUNCTIONS}
        objects = self._folder.objects([file])
        quick = {f"{prefix}encrypt_blocks", f"{prefix}process_blocks"} & units[file].public
        flags = ["-O2", "-w", "-include", self._header(file, INTERFACES[prefix]), *self._flags]
        flags += ["-DAUTHENTICATED"] * ("AE" in prefix) + ["-DBY_BLOCKS"] * bool(quick)
        folders = sorted({each.parent for each in self._sources.files})
        flags += [f"-idirafter{folder}" for folder in [*folders, ECRYPT_HEADERS]]
        self.build(C_FOLDER / "ecrypt.c", shlex.join(map(str, [*flags, *objects, *LINKING, "-lm"])))
        described = self.result(call("bench_describe", bytes(4096), output=0))[0]
        name, *sizes, _ = described.decode(errors="replace").split("\n", 3)
        self.cipher = name.strip()
        self.key_sizes, self.nonce_sizes = (
            [bits // 8 for bits in map(int, line.split()) if bits % 8 == 0 and bits <= 2048]
            for line in sizes
        )

    def _header(self, file: str, name: str) -> Path:
        """The nearest of that name."""
        source = self._sources.root / file
        found = [
            f for f in (*source.parent.iterdir(), *self._sources.files) if f.name.lower() == name
        ]
        if not found:
            raise Obstacle(f"It has no {name}, which should give the sizes of key and nonce.")
        return max(found, key=lambda header: len(os.path.commonpath([source, header])))

    def start(self, key: bytes, nonce: bytes, case: Case) -> None:
        self.result(_starting(key, nonce, case))

    def packets(self, setup: int, message: bytes, times: int) -> tuple[bytes, float]:
        """Return the last one's output, and the seconds for all."""
        output, seconds = self.result(_packet(setup, message)._replace(times=times))
        return output[:-_SPARE], seconds

    def for_profiler(self, key: bytes, nonce: bytes) -> Run:
        case = Case(SET_KEY_AND_NONCE, SAMPLE)
        return self.as_run([_starting(key, nonce, case)], _packet(case.setup, bytes(SAMPLE)))


def _starting(key: bytes, nonce: bytes, case: Case) -> Request:
    return call("bench_start", key, len(key), nonce, len(nonce), case.memory, b"", output=5)


def _packet(setup: int, message: bytes) -> Request:
    padded = message + bytes(_SPARE)
    return call("bench_packet", setup, padded, padded, len(message), output=2)
