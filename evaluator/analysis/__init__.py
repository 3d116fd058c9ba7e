"""Paired statistics, ranks, failures and the variants of a published number."""
