# @package _global_
max_minutes: 60
epochs: null
steps_per_epoch: 500
