"""The problem that scale.cu adds a CUDA kernel to: assay bench scale.py scale.cu"""

import torch

import assay


def scale(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    return x * weight


def inputs(rows: int, columns: int) -> tuple[torch.Tensor, torch.Tensor]:
    device = assay.device()
    return torch.randn(rows, columns, device=device), torch.randn(columns, device=device)


assay.problem({"torch": scale}, inputs=inputs, dims={"rows": 1024, "columns": 1024})
