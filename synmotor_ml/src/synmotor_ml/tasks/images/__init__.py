"""Networks that read a photo: what they share."""
