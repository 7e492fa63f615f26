"""The `numba` backend's kernels for any spec, type and shape. Start from rows.py."""
