"""From a plan to a run: threads or Dask, the cache, progress, cancelling and background jobs."""
