# @package _global_
# What the experiments yolov5n to yolov5x share.
model:
  size: 640
  looks: 1
optimiser: sgd
epochs: 200
max_minutes: null
steps_per_epoch: null
batch_size: 16
learning_rate: 1e-2
final_learning_rate: 1e-3
warm_up_steps: 100
weight_decay: 5e-4
