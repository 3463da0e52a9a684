"""Output that somebody has pasted, as a program that knows the answer to just one request."""

from pathlib import Path

from salsalab.handin.calls import Misbehaved, Obstacle, Outcome, Request
from salsalab.handin.program import Program
from salsalab.spec import hexadecimal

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
            raise Obstacle("It is far longer than the answer to --ask.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        try:
            answer = hexadecimal.parse(text, "the file")
        except ValueError as error:
            raise Obstacle(f"It should hold hex alone, saved as UTF-8, but {error}") from None
        if len(answer) < 16:
            raise Obstacle("It has under 16 bytes, which is too little to judge.")
        self.answer = answer[: len(MESSAGE)]

    def run(self, request: Request, timeout: float | None = None) -> Outcome:
        key, nonce, counter, message = (value.data for value in request.steps[0].values)
        is_asked = KEY.startswith(key) and NONCE.startswith(nonce) and not any(counter)
        is_length = request.steps[0].values[3].form == "an integer"  # we ask for the keystream
        if not is_asked or not (is_length or MESSAGE.startswith(message)):
            return Outcome(error=Misbehaved("refused", "has only the one input that --ask prints"))
        return Outcome({"": self.answer[: request.size]})
