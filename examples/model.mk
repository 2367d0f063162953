# Makes model.h and readings.h from MODEL and DATA, afresh each time. The firmware reads the
# interface from them, so --force lets any other take its place.
PRECISION ?= int8
SLIMELM ?= slimelm
EXAMPLES := $(dir $(lastword $(MAKEFILE_LIST)))

model.h: $(MODEL) always
	$(SLIMELM) export $(MODEL) -o $@ --precision $(PRECISION) --self-test --force >&2

readings.h: $(MODEL) $(DATA) always
	python3 $(EXAMPLES)readings.py $(MODEL) $(DATA) > $@

.PHONY: always
.DELETE_ON_ERROR:
