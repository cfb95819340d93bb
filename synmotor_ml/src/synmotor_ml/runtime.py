"""Which device and number format to run on."""

import ctypes
import platform

import torch

from .errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def choose_device(wanted: str = "auto", count: int = 1) -> str:
    there = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    usable = [name for name, available in there.items() if available]
    if wanted != "auto" and wanted not in usable:
        raise InputError(f"device must be auto or one of {', '.join(usable)} here, not {wanted}")
    device = usable[0] if wanted == "auto" else wanted
    if count > (most := {"cuda": torch.cuda.device_count(), "mps": 1}.get(device, count)):
        raise InputError(f"devices is {count}, but this machine has {most} of {device}")
    return device


def autocast(device: str, precision: str) -> torch.autocast:
    bf16 = _has_fast_bf16(device) if precision == "auto" else precision == "bf16"
    return torch.autocast(device, torch.bfloat16, enabled=bf16)


def exactly(like: torch.Tensor) -> torch.autocast:
    """Out of bf16 again, which has too few digits for a length."""
    return torch.autocast(like.device.type, enabled=False)


def _has_fast_bf16(device: str) -> bool:
    """Without its own instructions, bf16 is several times slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, and the next step faults it in again."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
