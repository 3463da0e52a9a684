"""Output that somebody has pasted, as a program that knows the answer to just one request."""

from pathlib import Path

from salsalab.spec import hexadecimal
from salsalab.verify.calls import Call, CannotCheck, Misbehaved
from salsalab.verify.run.programs import Program, Reply, Request, protocol_call

# Printable, for programs that take only text. No two words are alike, in either byte order.
KEY = b"Hq7#Zt2!mW9xRk4$Bv6&Jp3@Xd8+Ln5Y"
NONCE = b"gT1%Cy0uFe?S"
MESSAGE = (
    b"Sixteen words are stirred for twenty rounds, added to what they were, "
    b"and laid over this message one block after another until it ends."
)
MOST_BYTES = 1 << 16
QUESTION = f"""\
Encrypt this message from block 0. Each is given as text, and then as hex.

key      {KEY.decode()}
         {KEY.hex()}
nonce    {NONCE[:8].decode()}    (if yours has 12 bytes: {NONCE.decode()})
         {NONCE[:8].hex()}    ({NONCE.hex()})
message  {MESSAGE.decode()}
         {MESSAGE.hex()}

Save the ciphertext, or else the keystream, as hex in answer.hex.
All {len(MESSAGE)} bytes tell the most. Then run: salsalab check answer.hex"""


class PastedProgram(Program):
    def __init__(self, path: Path) -> None:
        super().__init__(timeout=1)
        if path.stat().st_size > MOST_BYTES:
            raise CannotCheck("It is far longer than the answer to --ask.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        try:
            answer = hexadecimal.parse(text, "the file")
        except ValueError as error:
            raise CannotCheck(f"It should hold hex alone, saved as UTF-8, but {error}") from None
        if len(answer) < 16:
            raise CannotCheck("It has under 16 bytes, which is too little to judge.")
        self.answer = answer[: len(MESSAGE)]
        self.knows_one_answer = len(self.answer)
        self.calls = [protocol_call("your program", last) for last in ("message", "length")]

    def run(
        self, call: Call, request: Request, times: int = 1, timeout: float | None = None
    ) -> Reply:
        size = len(request.message)
        is_asked = KEY.startswith(request.key) and NONCE.startswith(request.nonce)
        if not is_asked or request.counter or not MESSAGE.startswith(request.message):
            raise Misbehaved("refused", "has only the one input that --ask prints")
        return Reply(self.answer[:size])
