"""Arrays in, numbers out: kernels, records, formulas and the registry. No I/O."""
