"""Maskboard's dashboard. Start it with `maskboard`, or in a checkout with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from evaluator.storage import board_files
from evaluator.ui.kit import frame
from evaluator.ui.server import guests, open_runs, routes, submissions
from evaluator.ui.server.guard import Guard
from evaluator.ui.server.lifespan import lifespan

_PAGES = ("leaderboard", "curves", "samples", "compare", "export", "evaluate", "runs")


def main() -> None:
    st.set_page_config("Maskboard", str(frame.ICON), layout="wide", initial_sidebar_state=240)
    guest = guests.current()
    names = guest.pages if guest else (*_PAGES, "submit") if board_files.names() else _PAGES
    pages = [st.Page(frame.page_path(name), title=name.capitalize(), default=name == names[0]) for name in names]
    frame.show(st.navigation(pages, position="top"))
    open_runs.read_ahead()


# With a bare script, a deep link after a restart would run its page without this navigation.
app = st.App(
    main,
    routes=[*routes.ROUTES, *submissions.ROUTES],
    middleware=[Middleware(Guard)],
    lifespan=lifespan,
    on_script_error=frame.show_fault,
)
