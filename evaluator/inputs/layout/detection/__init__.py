"""Layout detection: a pure function from listings, and a peek at a few files, to a layout.

Masks are found first (`masks`). Every other folder is matched to them by its path (`places`) and
its file names (`affixes`), gets a role (`roles`) and then a name (`naming`).
"""

from evaluator.inputs.layout.detection.assemble import detect_layout

__all__ = ["detect_layout"]
