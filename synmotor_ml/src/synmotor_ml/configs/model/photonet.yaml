# @package _global_
# model=photonet
model:
  name: photonet
  width: 32  # channels at the finest level
fine_tune: false  # start from the network that comes with the package, or from checkpoint=
epochs: 40
steps_per_epoch: 1000
batch_size: 8
learning_rate: 1e-2
warm_up_steps: 50
weight_decay: 0.05
largest_gradient: 10.0
