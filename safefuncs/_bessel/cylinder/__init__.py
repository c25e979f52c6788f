"""Bessel functions of any real order in the complex plane, all from I and K in its right half."""
