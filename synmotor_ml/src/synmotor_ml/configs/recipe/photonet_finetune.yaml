# @package _global_
# Small steps from a trained network.
fine_tune: true
epochs: 6
steps_per_epoch: 100
batch_size: 4
learning_rate: 1e-3
weight_decay: 0.0
