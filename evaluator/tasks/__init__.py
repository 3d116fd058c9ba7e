"""The kinds of data that Maskboard scores. Each package here is a task of its name, whose `task.py` has its `TASK`."""
