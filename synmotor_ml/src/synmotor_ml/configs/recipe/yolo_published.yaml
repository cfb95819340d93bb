# @package _global_
# The full length, for a GPU, is the model's base config.
