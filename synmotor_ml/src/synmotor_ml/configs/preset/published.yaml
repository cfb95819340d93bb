# @package _global_
# Its values depend on the model: see recipe/MODEL_published.yaml.
