"""`python -m fogline`: the same program as `fogline`."""

from fogline.cli.app import main

if __name__ == "__main__":
    main()
