# Data sets and runs go here, outside the checkout.
WORK ?= $(HOME)/synmotor-work
# bpy 4.5 needs Python 3.11. With a later one, all but the Blender tests work.
PYTHON ?= $(shell python3.11 -c '' 2>/dev/null && echo python3.11 || echo python3)
BPY_VERSIONS ?= 4.2.23 4.5.18 5.0.1
PYTHONS ?= python3.11 python3.12 python3.13

BIN := .venv/bin
TRAIN := $(BIN)/python -m synmotor_ml.train
EVALUATE := $(BIN)/python -m synmotor_ml.evaluate
ML := synmotor_ml/src/synmotor_ml
EXPERIMENTS := $(basename $(notdir $(wildcard $(ML)/configs/experiment/*.yaml)))
IMAGES := --outputs crops,images --quality draft
BOTH_WITH_IMAGES = "data=$(WORK)/benchmark-images" "data=$(WORK)/randomized-images"
FUSION_RECIPE := epochs=1 steps_per_epoch=700 batch_size=4 learning_rate=2e-3
INSTALLED := .venv/.installed
BPY_LIBRARIES := libgl1 libsm6 libx11-6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1

.PHONY: setup demo test test-blenders test-installs lint addon addon-all figures real-scan reference pictures bpy-loads
.PHONY: benchmark-set randomized-set experiments checkpoint modelnet-views view-figures
.PHONY: bench bench-interfaces bench-sizes bench-images image-sets image-figures photo-checkpoint
.DEFAULT_GOAL := setup

setup: $(INSTALLED)

$(INSTALLED): requirements-dev.txt blender_addon/pyproject.toml synmotor_ml/pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo 'Python 3.11 or later is needed. Install it (Debian: apt install python3 python3-venv),' \
		'or name it: make PYTHON=/path/to/python3.11' >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip, venv' 2>/dev/null || { \
		echo "Python's venv module is missing. Install it (Debian: apt install python3-venv)." >&2; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --requirement requirements-dev.txt
	@touch $@

bpy-loads: setup
	@$(BIN)/python -c 'import sys; sys.version_info[:2] == (3, 11) and __import__("bpy")' || { \
		echo 'bpy lacks a system library. On Debian: apt install $(BPY_LIBRARIES)' >&2; exit 1; }

demo: setup
	$(BIN)/synmotor generate "$(WORK)/demo" --count 150 --outputs meshes,crops
	$(TRAIN) "data=$(WORK)/demo" "run=$(WORK)/runs/demo-motornet" max_minutes=4
	$(EVALUATE) "data=$(WORK)/demo" "checkpoint=$(WORK)/runs/demo-motornet"

test: bpy-loads
	$(BIN)/pytest

test-blenders: setup
	set -e; for version in $(BPY_VERSIONS); do \
		env="$(WORK)/bpy-$$version"; \
		$(PYTHON) -m venv "$$env"; \
		"$$env/bin/pip" install --quiet "bpy==$$version" "$$(test $${version%.*} = 4.2 && echo 'numpy<2' || echo numpy)"; \
		BPY_PYTHON="$$env/bin/python" $(BIN)/pytest tests/blender -k bpy_module; \
	done

test-installs: bpy-loads
	PYTHONS="$(PYTHONS)" $(BIN)/pytest tests/test_installs.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

addon: setup
	$(BIN)/python tools/build_addon.py

addon-all: setup
	$(BIN)/python tools/build_addon.py --platform all

MESHES = $(if $(MODELNET),--modelnet "$(MODELNET)")

bench: bpy-loads
	@$(BIN)/python benchmarks/peers.py $(MESHES) --motorfactory "$(MOTORFACTORY)" --detector "$(DETECTOR)"

bench-interfaces: bpy-loads
	@$(BIN)/python benchmarks/interfaces.py $(MESHES)

bench-sizes: setup
	@$(BIN)/python benchmarks/sizes.py "$(WORK)"

bench-images: bpy-loads
	$(BIN)/python benchmarks/images.py
	$(BIN)/python benchmarks/renderer_memory.py

benchmark-set: setup
	$(BIN)/synmotor generate "$(WORK)/benchmark" --count 1000 --outputs scenes,crops

randomized-set: setup
	$(BIN)/synmotor generate "$(WORK)/randomized" --count 1000 --outputs scenes,crops --preset randomized --seed 1

image-sets: bpy-loads
	$(BIN)/synmotor generate "$(WORK)/benchmark-images" --count 1000 $(IMAGES)
	$(BIN)/synmotor generate "$(WORK)/randomized-images" --count 250 $(IMAGES) --preset randomized --seed 1

modelnet-views: setup
	$(BIN)/synmotor views "$(or $(MODELNET),$(error give MODELNET=FOLDER))" "$(WORK)/modelnet10-views"

# Trains the run $(2) on the set $(1) with the keys $(3), and scores it with the keys $(4).
define scored
$(TRAIN) "data=$(WORK)/$(1)" "run=$(WORK)/runs/$(2)" preset=cpu $(3)
$(EVALUATE) "data=$(WORK)/$(1)" "checkpoint=$(WORK)/runs/$(2)" $(4)
endef

figures: benchmark-set randomized-set
	$(EVALUATE) "data=$(WORK)/benchmark" "output=$(WORK)/runs/shipped-on-benchmark"
	$(EVALUATE) "data=$(WORK)/randomized" "output=$(WORK)/runs/shipped-on-randomized"
	$(call scored,benchmark,motornet-20,max_minutes=20)
	$(EVALUATE) "data=$(WORK)/randomized" "checkpoint=$(WORK)/runs/motornet-20" "output=$(WORK)/runs/motornet-20-on-randomized"
	$(call scored,benchmark,dgcnn-20,model=dgcnn max_minutes=null epochs=10 steps_per_epoch=193)

experiments: $(EXPERIMENTS:%=experiment-%)

experiment-%: export OMP_NUM_THREADS = 1
view-figures image-figures photo-checkpoint: export OMP_NUM_THREADS = 1

experiment-%: benchmark-set
	$(call scored,benchmark,$*,experiment=$* max_minutes=10,most=50)

view-figures: modelnet-views benchmark-set
	$(call scored,modelnet10-views,viewnet-20,model=viewnet max_minutes=20)
	$(call scored,modelnet10-views,viewnet-60,model=viewnet model.width=48 steps_per_epoch=2000)
	$(call scored,modelnet10-views,par3dnet-20,model=par3dnet max_minutes=20)
	$(call scored,modelnet10-views,pointnet-20,model=pointnet max_minutes=20)
	$(call scored,benchmark,viewnet-types,model=viewnet max_minutes=2 steps_per_epoch=200)

image-figures: image-sets
	$(call scored,benchmark-images,yolo,model=yolo model.pretrained=false max_minutes=68)
	$(TRAIN) $(BOTH_WITH_IMAGES) "run=$(WORK)/runs/fused" model=fusionnet $(FUSION_RECIPE)
	$(TRAIN) $(BOTH_WITH_IMAGES) "run=$(WORK)/runs/alone" preset=finetune $(FUSION_RECIPE)
	set -e; for set in benchmark randomized; do \
		for run in fused alone; do $(EVALUATE) "data=$(WORK)/$$set-images" \
			"checkpoint=$(WORK)/runs/$$run" "output=$(WORK)/runs/$$run-on-$$set"; done; \
		$(EVALUATE) "data=$(WORK)/$$set-images" checkpoint=$(ML)/photonet.ckpt \
			"output=$(WORK)/runs/photonet-on-$$set"; \
	done
	$(BIN)/python benchmarks/screw_positions.py "$(WORK)/benchmark-images"
	$(BIN)/python -m synmotor_ml.predict "input=$(WORK)/benchmark-images/samples/000002/rgb.png" \
		"output=$(WORK)/photo" overwrite=true
	cp "$(WORK)/photo/rgb.jpg" docs/pictures/photo.jpg

photo-checkpoint: image-sets
	$(TRAIN) $(BOTH_WITH_IMAGES) "run=$(WORK)/runs/photonet" model=photonet preset=cpu \
		max_minutes=21 steps_per_epoch=2000
	cp "$(WORK)/runs/photonet/best.ckpt" $(ML)/photonet.ckpt

checkpoint: benchmark-set randomized-set
	$(TRAIN) "data=$(WORK)/benchmark" "data=$(WORK)/randomized" "run=$(WORK)/runs/shipped" \
		preset=cpu max_minutes=null epochs=5 steps_per_epoch=2000
	cp "$(WORK)/runs/shipped/best.ckpt" $(ML)/motornet.ckpt

real-scan: setup
	$(BIN)/python benchmarks/real_scan.py "$(SCAN)" "$(WORK)/real-scan.png"
	$(BIN)/python -m synmotor_ml.predict "input=$(SCAN)" "output=$(WORK)/real-scan" unit=mm overwrite=true

reference: setup
	$(BIN)/python tools/reference.py > docs/parameters.md

pictures: bpy-loads
	$(BIN)/python tools/gallery.py docs/pictures
	mkdir -p build
	$(BIN)/pytest tests/blender/test_window.py -k new_user --basetemp build/window
	cp build/window/test_a_new_user*0/sidebar.png docs/pictures/
