# From the healthy rows of ../pump.csv to an alarm in integers, running on a Cortex-M0: make
MODEL = normal.json
DATA = ../pump.csv
HEADERS = model.h readings.h
include ../cortex-m/board.mk
include ../model.mk

$(MODEL): $(DATA)
	$(SLIMELM) train $< -o $@ --task anomaly --target state --normal healthy >&2
