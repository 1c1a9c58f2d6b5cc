"""One evaluator, in two arithmetics: floats for a batch of points, fractions and balls to certify."""
