"""Windows' way of ending a process together with its children: a job object."""

import ctypes
import struct
import sys
import weakref

from salsalab.toolchain.library import PTR, declare

assert sys.platform == "win32"

_kernel, _INT = ctypes.WinDLL("kernel32"), ctypes.c_uint32
_new_job = declare(_kernel.CreateJobObjectW, PTR, PTR, PTR)
_set_limits = declare(_kernel.SetInformationJobObject, _INT, PTR, _INT, PTR, _INT)
_open_process = declare(_kernel.OpenProcess, PTR, _INT, _INT, _INT)
_add_to_job = declare(_kernel.AssignProcessToJobObject, _INT, PTR, PTR)
_close = declare(_kernel.CloseHandle, _INT, PTR)

_EXTENDED_LIMITS = 9  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which we set only the flags
_KILL_ON_CLOSE, _NO_CRASH_DIALOG = 0x2000, 0x400
_LIMITS = struct.pack("16xI124x", _KILL_ON_CLOSE | _NO_CRASH_DIALOG)
_SET_QUOTA_AND_TERMINATE = 0x101


class Job:
    """Its processes end when its handle closes, which Windows sees to however we die."""

    def __init__(self, pid: int) -> None:
        job = _new_job(None, None)
        self.end = weakref.finalize(self, _close, job)
        _set_limits(job, _EXTENDED_LIMITS, _LIMITS, len(_LIMITS))
        process = _open_process(_SET_QUOTA_AND_TERMINATE, False, pid)
        _add_to_job(job, process)  # fails if it has ended already
        _close(process)
