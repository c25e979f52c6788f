"""Hypergeometric functions, which carry an estimate of their own error."""
