# @package _global_
max_minutes: 60
epochs: null
steps_per_epoch: 1000
batch_size: 32
learning_rate: 1e-3
final_learning_rate: 1e-5
