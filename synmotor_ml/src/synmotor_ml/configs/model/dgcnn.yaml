# @package _global_
# model=dgcnn
model:
  name: dgcnn
  k: 32  # neighbours
  dropout: 0.5
  tasks: [segmentation, type, screw_count, attributes]
  scheme: parallel  # or separate, pretrain, iterative
  loss: sum  # or geometric, uncertainty
epochs: 100  # null: until max_minutes are used
steps_per_epoch: null  # null: as many points as the training crops have
points: 2048  # in a sample
batch_size: 16
validation_samples: 16  # of each validation crop
learning_rate: 1e-3
warm_up_steps: 0
weight_decay: 0.01
largest_gradient: null
label_smoothing: 0.2
roll_deg: 0.0  # turn each training sample about the camera's axis by up to this
