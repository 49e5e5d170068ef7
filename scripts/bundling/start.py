"""Where both of the bundle's programs start."""

import sys
from pathlib import Path

from classifuse.core.base.process import SERVE, serve

if sys.argv[1:] == [SERVE]:
    serve()
elif Path(sys.executable).stem == "classifuse-window":
    from classifuse.app.launch import window_main

    window_main()
else:
    from classifuse.app.cli import main

    sys.exit(main())
