"""The experiments of the SynMotor paper."""
