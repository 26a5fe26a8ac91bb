"""Runs Fogline from a checkout: the same program as the installed `fogline`."""

from fogline.cli.app import main

if __name__ == "__main__":
    main()
