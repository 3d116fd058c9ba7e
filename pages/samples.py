"""Per-image scores, the viewer and the gallery."""

from evaluator.ui.kit.context import open_context
from evaluator.ui.panels import samples
from evaluator.ui.panels.samples_training import show_history, show_step_slider
from evaluator.ui.panels.samples_viewer import show_viewer

browse = samples.choose_images(open_context())
show_step_slider(browse.results, browse.dataset, browse.sample.image)
if browse.is_gallery:
    samples.show_thumbnails(browse)
else:
    show_viewer(browse)
    show_history(browse.results, browse.sample, browse.shown, browse.metric)
    samples.show_table(browse)
    if browse.results.curve_names:
        samples.show_own_curves(browse)
