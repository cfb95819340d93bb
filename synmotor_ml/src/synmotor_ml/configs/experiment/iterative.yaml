# @package _global_
defaults:
  - override /model: dgcnn
model:
  tasks: [type, screw_count, attributes]
  scheme: iterative
