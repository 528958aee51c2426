"""The bytes on a tag: chips, NDEF framing, the counters and the writes that commit them. No I/O."""
