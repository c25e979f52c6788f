"""Orthogonal polynomials and harmonics."""
