"""Tables, figures, the report and the shared run."""

from evaluator.ui import exporting, widgets
from evaluator.ui.context import open_context

context = open_context()
panels = {
    "Table": exporting.show_table,
    "Curve figure": exporting.show_curve_figure,
    "Qualitative figure": exporting.show_qualitative_figure,
    "Data": exporting.show_data,
    "Report": exporting.show_report,
    "Share": exporting.show_share,
}
with widgets.toolbar():
    panel = widgets.segments("Export", "what", list(panels), label_visibility="collapsed")
    results, options = exporting.choose_names(context)
panels[panel](results, options)
exporting.show_protocol(results)
