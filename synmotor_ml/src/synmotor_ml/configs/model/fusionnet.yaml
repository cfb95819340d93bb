# @package _global_
# model=fusionnet
# It starts from the package's motornet and photonet; checkpoint= replaces either, or both.
model:
  name: fusionnet
fine_tune: true
epochs: 10
steps_per_epoch: 1000
batch_size: 8
learning_rate: 2e-3
warm_up_steps: 50
weight_decay: 0.0
largest_gradient: 10.0
