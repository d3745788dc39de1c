"""The packaged executable's entry point."""

import os
import sys
from pathlib import Path

from aeinspect.cli import main

if sys.platform == "linux":
    os.environ.setdefault("FONTCONFIG_FILE", str(Path(__file__).parent / "fonts" / "fonts.conf"))
    # The loader has read this already. A file manager opened from the window must not get our libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

sys.exit(main())
