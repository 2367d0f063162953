# make MODEL=classifier.json DATA=rows.csv [PRECISION=int8]
# Builds the sketch for the ATmega328P, and runs it under simavr.
run: sketch.elf
	simavr -m atmega328p -f 16000000 $< >/dev/null 2>serial.log
	@sed -e 's/\x1b\[[0-9]*m//g' -e 's/\.$$//' -e '/^$$/d' serial.log

sketch.elf: arduino.ino simulator.h model.h readings.h
	avr-g++ -mmcu=atmega328p -DF_CPU=16000000UL -std=c++11 -Os -Wall -Wextra -Werror \
	    -include simulator.h -x c++ $< -o $@
	@avr-size $@ >&2

include ../model.mk
.PHONY: run
