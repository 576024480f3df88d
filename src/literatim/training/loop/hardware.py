"""Chooses the device and the precision."""

import ctypes
import platform

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def build_accelerator() -> Accelerator:
    """Choose the device and the precision.

    bfloat16 only where the processor has instructions for it: emulated, it is far slower.
    """
    if torch.cuda.is_available():
        torch.backends.cudnn.benchmark = True
        torch.set_float32_matmul_precision("high")
        bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        _keep_freed_memory()
        bf16 = torch.cpu._is_avx512_bf16_supported()
    sharing = DistributedDataParallelKwargs(gradient_as_bucket_view=True)
    return Accelerator(
        cpu=not torch.cuda.is_available(),
        mixed_precision="bf16" if bf16 else "no",
        kwargs_handlers=[sharing],
    )


def _keep_freed_memory() -> None:
    """Make the allocator keep freed memory for the next step.

    glibc would hand each step's activations back to the kernel, and fault them in again.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 25)
