"""Benchmarks. Each module with a `main` is one: run it with `./dev bench NAME`."""
