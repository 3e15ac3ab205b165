"""Circuit + claim -> verdict, in exact arithmetic. docs/proof.md argues that it is sound."""
