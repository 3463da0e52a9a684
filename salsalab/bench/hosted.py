"""C that we call by a plan of our own, in the checker's child process, where a crash is safe."""

from pathlib import Path

from salsalab.bench.profilers import TIMEOUT, Run
from salsalab.toolchain.compiler import Source, build_library
from salsalab.toolchain.library import Unavailable
from salsalab.verify.run.c_build import host
from salsalab.verify.run.child import Child
from salsalab.verify.run.programs import Program, Reply, Request, parse_reply


class Hosted(Program):
    """`verify/run/host.c` says how a plan is written."""

    def __init__(self) -> None:
        super().__init__(TIMEOUT)
        self._library = self.scratch / "hosted.so"

    def build(self, source: Source, flags: str) -> None:
        build_library(source, flags, self._library)

    def call(self, plan: str, request: Request, times: int = 1) -> Reply:
        return parse_reply(self._ask(f"use {plan}\n{request.line(times)}"))

    def as_run(self, plan: str, request: Request, folder: Path | None = None) -> Run:
        """For a profiler to start. `folder` holds the sources."""
        return Run(self, self._command(), lambda n: f"use {plan}\n{request.line(n)}", folder)

    def _command(self) -> list[Path]:
        if (program := host(False)) is None:
            raise Unavailable("the C compiler cannot build even our own test program")
        return [program, self._library]

    def _start(self, name: str) -> Child:
        return self._spawn(self._command(), {})
