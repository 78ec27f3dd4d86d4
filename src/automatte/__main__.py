"""`python -m automatte`."""

from automatte.cli import main

if __name__ == "__main__":
    main(prog_name="automatte")
