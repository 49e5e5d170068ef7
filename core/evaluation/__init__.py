"""The one evaluation engine: splits, scores, the ranked verdict and sweeps."""
