"""PyMatting from file to file, to time as a whole process: IMAGE TRIMAP CUTOUT."""

import sys

import pymatting

if __name__ == "__main__":
    pymatting.cutout(*sys.argv[1:])
