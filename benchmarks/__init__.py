"""Timings as ratios in one run. Each `bench_*` module has a `run(bench)`."""
