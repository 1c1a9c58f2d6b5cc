"""The results of `gammaregret verify` or `gammaregret paper` as one HTML file, which opens offline."""
