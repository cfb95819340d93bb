# python -m synmotor_ml.train data=OUT run=FOLDER [key=value ...]
# Give data= again to train on several sets. checkpoint=RUN is the network to fine-tune.
defaults:
  - _self_
  - model: motornet
  - preset: published  # on a CPU, cpu is the default; on labelled scans, finetune
  - recipe: ${model}_${preset}
  - experiment: null

seed: 0
device: auto  # or cuda, mps, cpu
precision: auto  # or float32, bf16; auto takes bf16 where the device has instructions for it
workers: null  # processes that load samples; null: none on a CPU, else up to 8
devices: 1  # GPUs, or processes on a CPU, on each node; batch_size is that of each
nodes: 1
unit: m  # or cm, mm: of your own labelled scans
max_minutes: null  # for the whole run, over all resumptions
final_learning_rate: 1e-5
