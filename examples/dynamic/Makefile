# Records a simulated motor, trains a virtual sensor of its winding's temperature, builds the sketch
# for the ATmega328P, and runs it under simavr.
SLIMELM ?= slimelm

run: sketch.elf
	simavr -m atmega328p -f 16000000 $< >/dev/null 2>serial.log
	@sed -e 's/\x1b\[[0-9]*m//g' -e 's/\.$$//' -e '/^$$/d' serial.log

sketch.elf: dynamic.ino motor.h model.h ../arduino/simulator.h
	avr-g++ -mmcu=atmega328p -DF_CPU=16000000UL -std=c++11 -Os -Wall -Wextra -Werror \
	    -include math.h -include ../arduino/simulator.h -x c++ $< -o $@
	@avr-size $@ >&2

model.h: winding.json
	$(SLIMELM) export $< -o $@ --precision int16 --board avr --self-test --force >&2

winding.json: runs.csv
	$(SLIMELM) train $< --dynamic --recording run --target winding --effort low -o $@ >&2

runs.csv: record.c motor.h
	$(CC) record.c -o record && ./record

.PHONY: run
.DELETE_ON_ERROR:
