# @package _global_
# The same network on fewer points and neighbours, for an hour.
model:
  k: 16
points: 1024
max_minutes: 60
epochs: null
steps_per_epoch: 200
validation_samples: 4
roll_deg: 10.0
