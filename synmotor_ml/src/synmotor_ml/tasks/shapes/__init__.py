"""Classifying an object from one partial view: Par3DNet, PointNet and ViewNet."""
