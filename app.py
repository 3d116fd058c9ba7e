"""Maskboard's dashboard. Start it with `maskboard`, or in a checkout with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from evaluator.ui.kit import frame
from evaluator.ui.server import open_runs, routes
from evaluator.ui.server.guard import Guard
from evaluator.ui.server.lifespan import lifespan


def main() -> None:
    st.set_page_config("Maskboard", str(frame.ICON), layout="wide", initial_sidebar_state=240)
    pages = [
        st.Page(frame.page_path("leaderboard"), title="Leaderboard", default=True),
        st.Page(frame.page_path("curves"), title="Curves"),
        st.Page(frame.page_path("samples"), title="Samples"),
        st.Page(frame.page_path("compare"), title="Compare"),
        st.Page(frame.page_path("export"), title="Export"),
        st.Page(frame.page_path("evaluate"), title="Evaluate"),
        st.Page(frame.page_path("runs"), title="Runs"),
    ]
    frame.show(st.navigation(pages, position="top"))
    open_runs.read_ahead()


# With a bare script, a deep link after a restart would run its page without this navigation.
app = st.App(
    main,
    routes=routes.ROUTES,
    middleware=[Middleware(Guard)],
    lifespan=lifespan,
    on_script_error=frame.show_fault,
)
