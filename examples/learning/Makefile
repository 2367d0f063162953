# A fault classifier from ../pump.csv that learns its own pump, on a Cortex-M0: make
SLIMELM ?= slimelm
HEADERS = model.h site.h
include ../cortex-m/board.mk

factory.json: ../pump.csv
	$(SLIMELM) train $< -o $@ --updatable --effort low >&2

# The firmware takes its inputs by name, so --force lets the interface change.
model.h: factory.json
	$(SLIMELM) export $< -o $@ --precision int8 --learn --force >&2

site.h: factory.json make_site.py
	python3 make_site.py $< > $@

.DELETE_ON_ERROR:
