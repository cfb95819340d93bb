# python -m synmotor_ml.train data=OUT run=FOLDER [key=value ...]
defaults:
  - _self_
  - model: dgcnn
  - preset: published  # on a CPU, cpu is the default

seed: 0
device: auto  # or cuda, mps, cpu
precision: auto  # or float32, bf16; auto takes bf16 where the device has instructions for it
workers: null  # processes that load samples; null: none on a CPU, else up to 8

max_minutes: null  # for the whole run, over all resumptions
epochs: 100  # null: until max_minutes are used
steps_per_epoch: null  # null: as many points as the training crops have
points: 2048  # in a sample
batch_size: 16
validation_samples: 16  # of each validation crop

learning_rate: 1e-3
final_learning_rate: 1e-5
weight_decay: 0.01
label_smoothing: 0.2
roll_deg: 0.0  # turn each training sample about the camera's axis by up to this
