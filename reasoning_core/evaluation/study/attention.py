"""Attention over packed problems on a CPU. This module needs the `train` extra.

There, torch's fused kernel takes longer over a masked sequence than the whole rest of a training step.
"""

import sys
from itertools import pairwise
from typing import Any

import torch
import transformers
from transformers.masking_utils import eager_mask

BY_PROBLEM = "by_problem"


def _by_problem(module: Any, query: Any, key: Any, value: Any, mask: Any, **options: Any) -> tuple[Any, None]:
    """The model's own plain attention, on each problem apart. A problem starts where the positions restart."""
    attend, (batch, _, length, _) = sys.modules[type(module).__module__].eager_attention_forward, query.shape
    masks, sequences = mask.expand(batch, -1, -1, -1), []
    for row, positions in enumerate(options["position_ids"].expand(batch, -1)):
        spans = list(pairwise([*(positions == 0).nonzero().flatten().tolist(), length]))
        sizes = [end - start for start, end in spans]
        problems = zip(spans, *(part[row, None].split(sizes, 2) for part in (query, key, value)), strict=True)
        parts = [attend(module, *part, masks[row, None, :, a:b, a:b], **options)[0] for (a, b), *part in problems]
        sequences.append(torch.cat(parts, 1))
    return torch.cat(sequences), None


transformers.AttentionInterface.register(BY_PROBLEM, _by_problem)
transformers.AttentionMaskInterface.register(BY_PROBLEM, eager_mask)
