"""The detectors of ultralytics."""
