"""Discovery: learners compared by nested cross-validation, and the winner frozen."""
