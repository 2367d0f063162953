# From simulated samples to firmware. Run it in an empty folder:
#   make -f examples/signal/Makefile [model.h | cortex-m0 | arduino]
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
SLIMELM ?= slimelm
BOARD := $(HERE)../cortex-m
SOURCES := $(HERE)activity/sensor.h $(HERE)activity/pick.h model.h

cortex-m0: cortex-m0.elf
	qemu-system-arm -M microbit -display none -monitor none -serial none -kernel $< \
	    -chardev file,id=out,path=/dev/stdout,append=on -semihosting-config enable=on,chardev=out

arduino: arduino.elf
	simavr -m atmega328p -f 16000000 $< >/dev/null 2>serial.log
	@sed -e 's/\x1b\[[0-9]*m//g' -e 's/\.$$//' -e '/^$$/d' serial.log

idle.csv: $(HERE)record.c $(HERE)activity/sensor.h
	$(CC) $< -o record && ./record

activity.json: idle.csv
	$(SLIMELM) train idle.csv walk.csv run.csv stairs.csv --label-from file --window 128 -o $@

# The firmware takes its channels by name, so --force lets the interface change.
model.h: activity.json
	$(SLIMELM) export $< -o $@ --precision int8 --self-test --force

cortex-m0.elf: $(HERE)main.c $(SOURCES)
	arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -std=c99 -Os -Wall -Wextra -Werror -I. -I$(BOARD) \
	    -ffunction-sections -Wl,--gc-sections -nostartfiles --specs=nano.specs \
	    -T $(BOARD)/board.ld $< $(BOARD)/board.c -o $@

arduino.elf: $(HERE)activity/activity.ino $(SOURCES)
	avr-g++ -mmcu=atmega328p -DF_CPU=16000000UL -std=c++11 -Os -Wall -Wextra -Werror -I. \
	    -include $(HERE)../arduino/simulator.h -x c++ $< -o $@

.PHONY: cortex-m0 arduino
.DELETE_ON_ERROR:
