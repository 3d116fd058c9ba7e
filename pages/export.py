"""Tables, figures, the report and the shared run."""

from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import open_context
from evaluator.ui.panels import export

context = open_context()
panels = {
    "Table": export.show_table,
    "Curve figure": export.show_curve_figure,
    "Qualitative figure": export.show_qualitative_figure,
    "Data": export.show_data,
    "Report": export.show_report,
    "Share": export.show_share,
}
with widgets.toolbar():
    panel = widgets.segments("Export", "what", list(panels), label_visibility="collapsed")
    context = export.choose_names(context)
panels[panel](context)
export.show_protocol(context)
