# @package _global_
max_minutes: 40
epochs: null
batch_size: 4
