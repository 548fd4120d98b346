"""Limits on the size of input. Each is far above anything in real corpora, and bounds the cost of one bad row."""

LINE_BYTES = 8_000_000
"""A line may hold a whole book."""

TEXT_BYTES = 200_000_000
"""What is held in memory at once, after decompression. A file that is read line by line may be any size."""

SENTENCE_CHARACTERS = 20_000
"""Each pair holds a copy of its sentences. A longer one is not kept as context."""

SPAN_CHARACTERS = 20_000
"""Word pairs grow with the product of the two spans' lengths."""

LONG_SPAN = f"a span has more than {SPAN_CHARACTERS:,} characters"
