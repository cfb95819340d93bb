# python -m synmotor_ml.predict input=FILE_OR_FOLDER output=FOLDER [checkpoint=RUN] [key=value ...]
unit: m  # or cm, mm: of the input, and so of the output
up: null  # the side it was seen from: x, -x, y, -y, z, -z or [0,0.5,1]; null infers it
# For a classifier of partial views, up is the side that is up in the room, and:
sensor: null  # where it stood, as [x,y,z]; null is the origin
background: auto  # remove floor, table and walls from a camera's whole picture; or remove, keep
# For a photo, to get positions in 3D; unit is then that of the depth:
depth: null  # a depth image or a cloud in the camera's frame; or a folder, by the photos' names
intrinsics: null  # [fx,fy,cx,cy] in the photo's pixels, or a JSON file with K
overwrite: false  # replace the results of an earlier run
device: auto  # or cuda, mps, cpu
precision: auto  # or float32, bf16
