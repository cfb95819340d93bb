"""Training MotorNet, and reading a motor off its outputs."""
