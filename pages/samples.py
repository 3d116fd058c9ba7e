"""Per-image scores, the viewer and the gallery."""

from evaluator.ui.kit.context import open_context
from evaluator.ui.panels import samples
from evaluator.ui.panels.samples_viewer import show_viewer

browse = samples.choose_images(open_context())
if browse.is_gallery:
    samples.show_thumbnails(browse)
else:
    show_viewer(browse)
    samples.show_table(browse)
    samples.show_own_curves(browse)
