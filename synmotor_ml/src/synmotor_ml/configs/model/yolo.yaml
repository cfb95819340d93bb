# @package _global_
# model=yolo
model:
  name: yolo
  architecture: yolo26n  # or yolo11, yolov8, yolov5; each as n, s, m, l or x
  pretrained: true  # download the weights of ultralytics; or false, or a .pt file
  size: 320  # pixels along each side of a look
  looks: 3  # the whole image, then the motor, then each screw
optimiser: muon  # or sgd
epochs: 40
steps_per_epoch: 1000
batch_size: 16
learning_rate: 3e-3
warm_up_steps: 50
weight_decay: 0.05
largest_gradient: 10.0
