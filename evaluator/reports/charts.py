"""What all interactive charts share. Plotly reads tags in text, so every name is escaped."""

import html

import plotly.graph_objects as go

GUIDE = "rgba(128,128,128,0.45)"


def text(name: str) -> str:
    return html.escape(name, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def finished(figure: go.Figure, height: int, legend: bool = True) -> go.Figure:
    return figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 36, "b": 10},
        showlegend=legend,
        hovermode="closest",
        legend={"font": {"size": 13}},
    )
