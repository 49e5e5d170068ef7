"""The window and the command line."""

import os

# numpy and SciPy each bring an OpenBLAS, whose idle threads would spin and take the cores from each other and from
# ours. They now sleep after 2²⁰ cycles: sooner would cost more in waking them. It counts only before those imports.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
