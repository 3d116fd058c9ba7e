"""Streaming meters with the names, signatures and result shapes of PySODMetrics 1.6.2."""
