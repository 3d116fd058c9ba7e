"""Arrays and tensors as they leave a model. Tensors are known by their methods, so no framework is imported."""

from typing import Any

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.formats.arrays import image_shape


def as_array(values: Any) -> np.ndarray:
    """On the CPU and without gradients."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        # NumPy has no bfloat16, and 32 bits hold every narrower float exactly.
        if values.is_floating_point() and values.element_size() < 4:
            values = values.float()
        return values.numpy()
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("The rows of a map must all have the same length.") from None
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def as_image(values: Any, what: str, may_be_scores: bool = False) -> np.ndarray:
    """One (H, W) array, or (C, H, W) scores. `what` starts a message about it."""
    array = as_array(values)
    shape = image_shape(array.shape)
    if array.dtype.kind not in "buif" or len(shape) not in (2, 2 + may_be_scores):
        raise InputError(f"{what} is {array.dtype} of shape {array.shape}; it must be numbers in two dimensions.")
    if not array.size:
        raise InputError(f"{what} has no pixels: its shape is {array.shape}.")
    return array.reshape(shape)


def as_volume(values: Any, what: str, may_be_scores: bool = False) -> np.ndarray:
    """One (D, H, W) array. Of (C, D, H, W) scores, the largest is taken."""
    array = as_array(values)
    array = array.reshape(image_shape(array.shape))
    if may_be_scores and array.ndim == 4 and array.dtype.kind == "f":
        if np.isnan(array.max()):
            raise InputError(f"{what} holds NaN.")
        array = array.argmax(axis=0).astype(np.min_scalar_type(len(array)))
    if array.dtype.kind not in "buif" or array.ndim != 3 or not array.size:
        raise InputError(f"{what} is {array.dtype} of shape {array.shape}; it must be numbers in three dimensions.")
    return array


def as_batch(values: Any, what: str) -> list[np.ndarray]:
    """The members of a list, or of an array whose first axis is the batch. A lone (H, W) is a batch of one."""
    if isinstance(values, list | tuple):
        return list(map(as_array, values))
    array = as_array(values)
    if array.ndim < 2:
        raise InputError(f"{what} have the shape {array.shape}. Give (B, H, W), (B, 1, H, W) or a list of maps.")
    return [array] if array.ndim == 2 else list(array)
