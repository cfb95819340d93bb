"""PhotoNet: parts, type and drives from a photo."""
