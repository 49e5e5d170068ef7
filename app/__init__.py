"""The window and the command line."""

import os

# numpy and SciPy each bring an OpenBLAS, whose idle threads would spin and take the cores from each other and from
# ours. This lets them sleep at once. It counts only if it is set before those are imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
