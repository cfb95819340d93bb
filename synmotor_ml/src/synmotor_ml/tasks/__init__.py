"""What is learnt: losses, validation and prediction."""
