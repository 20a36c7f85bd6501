"""Runs fitted models: glance -> motion -> races -> moments and context -> gate -> network -> likelihoods."""
