# @package _global_
defaults:
  - fusionnet_cpu
