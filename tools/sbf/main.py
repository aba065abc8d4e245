"""The `sbf` command, as the build tree starts it."""

import sys

from sbf.cli import main

sys.exit(main())
