"""Chooses the device and the precision."""

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from literatim._util.processes import keep_freed_memory


def build_accelerator() -> Accelerator:
    """Choose the device and the precision.

    bfloat16 only where the processor has instructions for it: emulated, it is far slower.
    """
    if torch.cuda.is_available():
        torch.backends.cudnn.benchmark = True
        torch.set_float32_matmul_precision("high")
        bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        keep_freed_memory(1 << 30)
        bf16 = torch.cpu._is_avx512_bf16_supported()
    sharing = DistributedDataParallelKwargs(gradient_as_bucket_view=True)
    return Accelerator(
        cpu=not torch.cuda.is_available(),
        mixed_precision="bf16" if bf16 else "no",
        kwargs_handlers=[sharing],
    )
