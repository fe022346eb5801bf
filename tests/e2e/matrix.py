"""Matrices of test cases that are quick by default and whole with --long."""

import itertools

import pytest


def pairwise(*dimensions):
    """Every combination, as parameters. All are marked long but a few that hold each pair of values between them."""
    cases = list(itertools.product(*dimensions))
    pairs = {case: set(itertools.combinations(enumerate(case), 2)) for case in cases}
    missing = set().union(*pairs.values())
    chosen = set()
    while missing:
        best = max(cases, key=lambda case: len(pairs[case] & missing))
        chosen.add(best)
        missing -= pairs[best]
    return [pytest.param(*case, marks=[] if case in chosen else pytest.mark.long) for case in cases]


def long(*values, **options):
    """One case that runs only with --long."""
    return pytest.param(*values, marks=pytest.mark.long, **options)
