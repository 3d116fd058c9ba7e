"""Detection proposes patterns. `readings` has the steps in order, and docs/architecture.md works through an example."""
