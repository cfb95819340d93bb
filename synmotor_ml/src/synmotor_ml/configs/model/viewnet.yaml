# @package _global_
# model=viewnet
model:
  name: viewnet
  dropout: 0.2
  width: 32  # channels at the finest level
  side: 48  # voxels across
epochs: 60
steps_per_epoch: 1000
batch_size: 128
learning_rate: 1e-2
warm_up_steps: 30
weight_decay: 0.05
largest_gradient: null
balanced: true
label_smoothing: 0.1
noise: 5.0
occlusion: 0.4
stretch: 0.15
tilt_deg: 4.0
mirror: true
