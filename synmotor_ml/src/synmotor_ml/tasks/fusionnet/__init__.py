"""MotorNet with a photo beside the scan."""
