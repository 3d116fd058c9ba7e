"""Tables, figures, the report and the shared run."""

from evaluator.reports.models.lines import line_charts
from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import open_context
from evaluator.ui.panels import export, export_sheet
from evaluator.ui.server import guests

context = open_context()
panels = {
    "Table": export.show_table,
    "Methods": export_sheet.show_sheet,
    "Curve figure": export.show_curve_figure,
    "Score figure": export.show_score_figure,
    "Qualitative figure": export.show_qualitative_figure,
    "Data": export.show_data,
    "Report": export.show_report,
    "Share": export.show_share,
}
if not (context.results.curve_names or line_charts(context.results)):
    del panels["Curve figure"]
if guests.current() or (len(context.results.listed) == 1 and not context.results.sheet.rows):
    del panels["Methods"]
panel = widgets.segments("Export", "what", list(panels), label_visibility="collapsed")
panels[panel](context)
export.show_protocol(context)
