# From simulated falls to firmware. Run it in an empty folder:
#   make -f examples/events/Makefile [model.h | cortex-m0 | arduino]
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
SLIMELM ?= slimelm
BOARD := $(HERE)../cortex-m
SOURCES := $(HERE)fall/wrist.h $(HERE)fall/pick.h model.h

cortex-m0: cortex-m0.elf
	qemu-system-arm -M microbit -display none -monitor none -serial none -kernel $< \
	    -chardev file,id=out,path=/dev/stdout,append=on -semihosting-config enable=on,chardev=out

arduino: arduino.elf
	simavr -m atmega328p -f 16000000 $< >/dev/null 2>serial.log
	@sed -e 's/\x1b\[[0-9]*m//g' -e 's/\.$$//' -e '/^$$/d' serial.log

falls.txt: $(HERE)record.c $(HERE)fall/wrist.h
	$(CC) $< -o record && ./record

fall.json: falls.txt
	$(SLIMELM) train day1.csv day2.csv --labels falls.txt --window 2s -o $@

# The firmware takes its channels by name, so --force lets the interface change.
model.h: fall.json
	$(SLIMELM) export $< -o $@ --precision int8 --self-test --force

cortex-m0.elf: $(HERE)main.c $(SOURCES)
	arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -std=c99 -Os -Wall -Wextra -Werror -I. -I$(BOARD) \
	    -ffunction-sections -Wl,--gc-sections -nostartfiles --specs=nano.specs \
	    -T $(BOARD)/board.ld $< $(BOARD)/board.c -o $@

arduino.elf: $(HERE)fall/fall.ino $(SOURCES)
	avr-g++ -mmcu=atmega328p -DF_CPU=16000000UL -std=c++11 -Os -Wall -Wextra -Werror -I. \
	    -include $(HERE)../arduino/simulator.h -x c++ $< -o $@

.PHONY: cortex-m0 arduino
.DELETE_ON_ERROR:
