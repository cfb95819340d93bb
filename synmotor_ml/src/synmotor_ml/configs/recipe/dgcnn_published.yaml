# @package _global_
# The paper's recipe is the base config.
