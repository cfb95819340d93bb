# @package _global_
defaults:
  - override /model: dgcnn
model:
  tasks: [segmentation]
