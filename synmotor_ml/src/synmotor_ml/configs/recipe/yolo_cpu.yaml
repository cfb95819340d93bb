# @package _global_
max_minutes: 60
epochs: null
batch_size: 8
