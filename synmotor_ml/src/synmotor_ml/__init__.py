"""Learn to segment, measure and classify motors from the files of a SynMotor data set."""

__version__ = "0.1.0"
