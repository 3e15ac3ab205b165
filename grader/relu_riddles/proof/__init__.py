"""Decide a claim about a circuit in exact arithmetic. docs/proof.md argues that it is sound."""
