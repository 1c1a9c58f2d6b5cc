"""One evaluator, in two arithmetics: floats for a batch of points, and fractions and balls for a certificate."""
