# python -m synmotor_ml.evaluate data=OUT checkpoint=RUN [key=value ...]
# With output=FOLDER it writes there, and checkpoint= may be left out for the package's own.
split: test  # or val, train; all, for a set of views
most: null  # score only this many scans or objects, spread evenly over the split
device: auto  # or cuda, mps, cpu
precision: auto  # or float32, bf16
unit: m  # or cm, mm: of your own labelled scans
