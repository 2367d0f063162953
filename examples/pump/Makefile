# From ../pump.csv to a fault classifier in 1 KB of integers, running on a Cortex-M0: make
SLIMELM ?= slimelm
HEADERS = pump.h
include ../cortex-m/board.mk

pump.json: ../pump.csv
	$(SLIMELM) train $< -o $@ --max-bytes 1K --precision int8 >&2

# The firmware takes its inputs by name, so --force lets the interface change.
pump.h: pump.json
	$(SLIMELM) export $< -o $@ --precision int8 --self-test --force >&2
