"""The packaged executable's entry point."""

import sys

from aeinspect.cli import main

sys.exit(main())
