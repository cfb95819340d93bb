# python -m synmotor_ml.evaluate data=OUT checkpoint=RUN [key=value ...]
split: test  # or val, train
device: auto  # or cuda, mps, cpu
precision: auto  # or float32, bf16
