"""The process that serves the dashboard: its launcher, guard, routes and open runs."""
