"""Layout detection: a function from listings, and the look of a few files, to a layout.

`assemble` has the steps in order, and docs/architecture.md works through an example.
"""

from evaluator.inputs.layout.detection.assemble import detect_layout

__all__ = ["detect_layout"]
