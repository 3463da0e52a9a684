"""The kernels in `native/`, through ctypes. The backend "c-avx2" is the kernel "avx2".

`salsalab_encrypt` has no `argtypes`: converting by them would take longer than a block does.
"""

from ctypes import c_size_t, c_uint64, c_void_p

from salsalab.backends.kernel import Kernel
from salsalab.spec.family import Family
from salsalab.toolchain.library import Unavailable, library
from salsalab.toolchain.memory import Readable, pointer, writable_pointer

_FAMILIES = {"salsa": 0, "chacha": 1}  # as in salsalab.h


def find(name: str | None, family: Family) -> c_void_p:
    """The address of a kernel, or of the fastest; null if it cannot run here."""
    kernel_name = name.removeprefix("c-").encode() if name else None
    return c_void_p(library().salsalab_find_kernel(_FAMILIES[family.name], kernel_name))


def obstacle(name: str, family: Family) -> str | None:
    try:
        if find(name, family):
            return None
    except Unavailable as error:
        return str(error)
    instructions = name.split("-")[1].upper().replace("512", "-512")
    return f"it needs {instructions}, which this processor, system or compiler does not offer"


def fastest(family: Family) -> str | None:
    if obstacle("c-scalar", family):
        return None
    return f"c-{library().salsalab_kernel_name(find(None, family)).decode()}"


def load(name: str, family: Family) -> Kernel:
    kernel = find(name, family)
    encrypt = library().salsalab_encrypt
    encrypt.restype = None

    def xor(
        key: bytes, nonce: bytes, counter: int, rounds: int, source: Readable, target: memoryview
    ) -> None:
        text, result = (
            source if type(source) is bytes else pointer(source),
            writable_pointer(target),
        )
        first, length = c_uint64(counter), c_size_t(len(source))
        encrypt(kernel, rounds, key, len(key), nonce, len(nonce), first, length, text, result)

    def xor_packets(rounds: int, count: int, *buffers: Readable) -> None:
        _, nonce_size, length, _ = [len(buffer) // count for buffer in buffers]
        keys, nonces, source, target = map(pointer, buffers)
        library().salsalab_xor_packets(
            kernel, rounds, count, keys, nonces, nonce_size, length, source, target
        )

    return Kernel(name, xor, xor_packets)
