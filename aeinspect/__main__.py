from aeinspect.cli import main

raise SystemExit(main())
