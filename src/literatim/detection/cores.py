"""What our detector's two maps mean. Training draws them, and reading takes them apart.

One map marks each line's *core*: a band along its middle, which stops short of its ends so that
neighbours stay apart. The other holds the logarithm of the line's thickness there.
"""

from literatim.imaging.ribbons import Ribbon

STRIDE = 2  # pixels for each cell of the maps
GRID = 32  # the network's input is a multiple of this
UNIT_THICKNESS = 16.0  # pixels, where the second map is 0
THINNEST, THICKEST = 5.5, 44.0  # pixels, between which the network marks text
BAND = 0.4  # of the thickness
END_INSET = 0.2  # thicknesses


def core_of(line: Ribbon) -> Ribbon:
    """Shrink a line to its core. That of a narrow, lone letter is a square."""
    ends = max(-END_INSET, (BAND - line.length / line.thickness) / 2)
    return line.grown(ends, (BAND - 1) / 2)
