# @package _global_
epochs: 4
steps_per_epoch: 500
batch_size: 4
