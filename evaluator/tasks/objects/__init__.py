"""The task of numbered objects in video, as in DAVIS 2017: its measure, and the metrics that are read from it."""
