"""Layers for point clouds."""
