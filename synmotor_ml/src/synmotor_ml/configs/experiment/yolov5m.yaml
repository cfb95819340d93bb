# @package _global_
defaults:
  - override /model: yolo
  - override /recipe: yolo_paper
model:
  architecture: yolov5m
