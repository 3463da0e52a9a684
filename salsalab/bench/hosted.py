"""C that we call in a child process, where a crash is safe."""

from collections.abc import Sequence
from pathlib import Path

from salsalab.bench.profilers import TIMEOUT, Run
from salsalab.handin.c.program import LibraryProgram
from salsalab.handin.calls import Function, Parameter, Request, Step, Value
from salsalab.toolchain.compiler import Source, build_library


def call(name: str, *arguments: bytes | int, output: int) -> Request:
    """Return the request for one call. The argument numbered `output` is written by it."""
    values = [
        Value.of(each) if isinstance(each, int) else Value("bytes", each) for each in arguments
    ]
    values[output] = Value("blank", len(values[output].data).to_bytes(8, "little"))
    function = Function(name, "", (Parameter("", "bytes"),) * len(values))
    return Request((Step(function, tuple(values)),), want=str(output))


class Hosted(LibraryProgram):
    def __init__(self) -> None:
        super().__init__(Path("hosted.so"), TIMEOUT)

    def build(self, source: Source, flags: str) -> None:
        build_library(source, flags, self.library)

    def result(self, request: Request) -> tuple[bytes, float]:
        """Return what it wrote, and the seconds that it took."""
        outcome = self.run(request)
        if outcome.error:
            raise outcome.error
        return outcome.results[request.want], outcome.seconds

    def as_run(self, first: Sequence[Request], repeated: Request) -> Run:
        """Return it for a profiler to start."""

        def requests(times: int) -> str:
            return "\n".join(map(self.line, [*first, repeated._replace(times=times)]))

        return Run(self, self.command(repeated), requests)
