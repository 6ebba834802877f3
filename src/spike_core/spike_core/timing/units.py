"""Times are whole nanoseconds."""

SECOND = 1_000_000_000
MILLISECOND = SECOND // 1000
NO_STAMP = -(2**63)  # a message with no header, or with a zero stamp

LONGEST_GAP_NS = 5 * SECOND  # ticks fill a gap up to this long; a longer one is a jump
REORDER_NS = SECOND // 4  # a stamp further back than this is a jump
