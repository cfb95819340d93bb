# @package _global_
# model=pointnet
model:
  name: pointnet
  dropout: 0.3
  points: 1024
epochs: 250
steps_per_epoch: null
batch_size: 32
learning_rate: 1e-3
warm_up_steps: 0
weight_decay: 0.0
largest_gradient: null
balanced: false
label_smoothing: 0.0
noise: 1.0
occlusion: 0.0
stretch: 0.0
tilt_deg: 0.0
mirror: false
