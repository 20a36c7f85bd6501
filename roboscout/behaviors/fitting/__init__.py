"""Learns fitted models from labelled matches, with numpy and numba alone. `fit.fit_behavior` is the way in."""
