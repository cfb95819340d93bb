"""What the networks that measure motors in clouds share."""
