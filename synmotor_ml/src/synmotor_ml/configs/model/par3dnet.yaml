# @package _global_
# model=par3dnet
model:
  name: par3dnet
  dropout: 0.3
epochs: 2818
steps_per_epoch: null  # null: as many views as the training split has
batch_size: 100
learning_rate: 1e-4
final_learning_rate: 1e-4
warm_up_steps: 0
weight_decay: 0.0
largest_gradient: null
balanced: false  # draw each class equally often
label_smoothing: 0.0
noise: 0.0  # the most that training adds: a spread, in per cent of the object's size
occlusion: 0.0  # the largest share of a view that training hides
stretch: 0.0  # the largest share by which it changes an object's length, width or height
tilt_deg: 0.0  # spread of a random turn of each view
mirror: false
