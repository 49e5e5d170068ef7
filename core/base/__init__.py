"""What every layer stands on: errors, limits, jobs, parameters, logarithms, files and arrays."""
