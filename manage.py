#!/usr/bin/env python
from bcct_app.cli import main

if __name__ == "__main__":
    main()
