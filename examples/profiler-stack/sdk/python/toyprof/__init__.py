"""The Python side of toyprof."""
