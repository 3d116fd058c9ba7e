"""Meters that feed one set of counts per image to many handlers."""

from typing import Any, Self

import numpy as np

from evaluator.compat.base import Meter, mean, prepare, prepare_image
from evaluator.compat.counts import Counts, ModeCounts, confusion, count_modes
from evaluator.compat.handlers import BaseHandler
from evaluator.metrics.jit import plain
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.size_invariant import object_boxes

_HOOKS = ("get_statistics", "adaptively_binarizing", "dynamically_binarizing")


def _as_rows(array: Any) -> np.ndarray:
    return plain(np.reshape(array, (1, -1)))


def _pool(handler: BaseHandler, counts: Counts) -> None:
    for name, count in counts.items():
        handler.binary_results[name] += int(count)


class FmeasureV2(Meter):
    """Threshold metrics over a stream of images.

    >>> from evaluator import IOUHandler
    >>> meter = FmeasureV2({"iou": IOUHandler(with_dynamic=True, with_adaptive=True)})
    >>> meter.step(np.uint8([[0, 255]]), np.uint8([[0, 255]]))
    >>> meter.get_results()["iou"]["dynamic"][[0, 255]].tolist()  # thresholds 255 and 0
    [1.0, 0.5]
    """

    def __init__(self, metric_handlers: dict[str, BaseHandler] | None = None) -> None:
        self._metric_handlers = metric_handlers or {}

    def add_handler(self, handler_name: str, metric_handler: BaseHandler) -> None:
        self._metric_handlers[handler_name] = metric_handler

    @staticmethod
    def get_statistics(binary: np.ndarray, gt: np.ndarray, FG: int, BG: int) -> Counts:
        """tp, fp, tn and fn of a binary map; FG and BG are the mask's object and background areas."""
        tp = int(np.count_nonzero(np.logical_and(binary, gt)))
        return confusion(tp, int(np.count_nonzero(binary)) - tp, FG, BG)

    def adaptively_binarizing(self, pred: np.ndarray, gt: np.ndarray, FG: int, BG: int) -> Counts:
        """The counts of a float map in 0..1, cut at twice its mean."""
        return self.get_statistics(
            Prediction(pred.astype(np.result_type(pred, 1.0)), stretch=False).adaptive(), gt, FG, BG
        )

    def dynamically_binarizing(self, pred: np.ndarray, gt: np.ndarray, FG: int, BG: int) -> Counts:
        """The counts of a float map in 0..1, from threshold 255 down to 0."""
        levels = Prediction(_as_rows((pred * 255).astype(np.uint8)), stretch=False)
        counts = count_modes(levels, _as_rows(np.asarray(gt, np.bool_))).dynamic
        return confusion(counts["tp"], counts["fp"], FG, BG)

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        """Add a pair: uint8 maps, or with `normalize=False` floats in 0..1 and a boolean mask."""
        self._require_handlers()
        prediction, mask = prepare(pred, gt, normalize)
        if self._is_customised():
            shape = np.shape(pred)
            counts = self._count_with_hooks(prediction.scaled().reshape(shape), mask.reshape(shape))
        else:
            counts = count_modes(prediction, mask)
        for handler in self._metric_handlers.values():
            if handler.dynamic_results is not None:
                handler.dynamic_results.append(handler(**counts.dynamic))
            if handler.adaptive_results is not None:
                handler.adaptive_results.append(handler(**counts.adaptive))
            if handler.binary_results is not None and handler.sample_based:
                handler.binary_results.append(handler(**counts.binary))
            elif handler.binary_results is not None:
                _pool(handler, counts.binary)

    def get_results(self) -> dict[str, dict[str, Any]]:
        """For each handler, those of "dynamic" (a curve), "adaptive" and "binary" that it keeps."""
        return {name: self._results_of(handler) for name, handler in self._metric_handlers.items()}

    def _results_of(self, handler: BaseHandler) -> dict[str, Any]:
        results = {}
        if handler.dynamic_results is not None:
            results["dynamic"] = self._dynamic_result(handler.dynamic_results, handler.sample_based)
        if handler.adaptive_results is not None:
            results["adaptive"] = mean(handler.adaptive_results)
        if handler.binary_results is not None:
            pooled = not handler.sample_based
            results["binary"] = mean([handler(**handler.binary_results)] if pooled else handler.binary_results)
        return results

    def _dynamic_result(self, curves: list[Any], sample_based: bool) -> Any:
        return mean(curves)

    def _require_handlers(self) -> None:
        if not self._metric_handlers:
            raise ValueError("Add a metric handler before calling step().")

    def _is_customised(self) -> bool:
        return any(getattr(type(self), hook) is not getattr(FmeasureV2, hook) for hook in _HOOKS)

    def _count_with_hooks(self, x: np.ndarray, mask: np.ndarray) -> ModeCounts:
        inside = int(np.count_nonzero(mask))
        shared: dict[str, Any] = {"gt": mask, "FG": inside, "BG": mask.size - inside}
        return ModeCounts(
            self.dynamically_binarizing(pred=x, **shared),
            self.adaptively_binarizing(pred=x, **shared),
            self.get_statistics(binary=x > 0.5, **shared),
        )

    def _signature(self) -> tuple[Any, ...]:
        return type(self), {name: handler._signature() for name, handler in self._metric_handlers.items()}

    def _absorb(self, other: Self) -> None:
        for name, handler in self._metric_handlers.items():
            handler._absorb(other._metric_handlers[name])


class SizeInvarianceFmeasureV2(FmeasureV2):
    """`FmeasureV2` with each object scored in its own box.

    For a sample-based handler, "dynamic" is a list with an (objects, 256) array for each image.
    Otherwise it is the mean curve over all objects.
    """

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        self._require_handlers()
        prediction, mask = prepare_image(pred, gt, normalize)
        boxes = object_boxes(mask) or [(0, mask.height, 0, mask.width)]
        if self._is_customised():
            objects, x = [], prediction.scaled()
            for top, bottom, left, right in boxes:
                in_box = np.zeros_like(mask.pixels)
                in_box[top:bottom, left:right] = True
                objects.append(self._count_with_hooks(x * in_box, mask.pixels & in_box))
        else:
            objects = [count_modes(prediction, mask.pixels, box) for box in boxes]
        for handler in self._metric_handlers.values():
            if handler.dynamic_results is not None:
                curves = np.array([handler(**counts.dynamic) for counts in objects], np.float64)
                handler.dynamic_results.extend([curves] if handler.sample_based else curves)
            if handler.adaptive_results is not None:
                handler.adaptive_results.append(sum(handler(**c.adaptive) for c in objects) / len(objects))
            if handler.binary_results is not None and handler.sample_based:
                handler.binary_results.append(sum(handler(**c.binary) for c in objects) / len(objects))
            elif handler.binary_results is not None:
                for counts in objects:
                    _pool(handler, counts.binary)

    def _dynamic_result(self, curves: list[Any], sample_based: bool) -> Any:
        return curves if sample_based else mean(curves)
