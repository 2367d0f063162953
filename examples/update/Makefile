# make FIRST=classifier.json NEXT=image.slm DATA=rows.csv [PRECISION=int8]
#
# Builds firmware around the model FIRST, and runs it on QEMU's micro:bit, a Cortex-M0. Its
# serial port then gets half of the image NEXT, and after that the whole of it.
PRECISION ?= int8
SLIMELM ?= slimelm
SUPPORT = ../cortex-m/

run: update.elf line.bin
	qemu-system-arm -M microbit -display none -monitor none -serial stdio -semihosting -kernel $< < line.bin

line.bin: $(NEXT) always
	head -c $$(($$(wc -c < $(NEXT)) / 2)) $(NEXT) > cut.slm
	python3 send.py cut.slm $(NEXT) /dev/null > $@

update.elf: main.c serial.c serial.h runtime.h model.h first.h readings.h
	arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -std=c99 -Os -Wall -Wextra -Werror -I$(SUPPORT) \
	    -ffunction-sections -Wl,--gc-sections -nostartfiles --specs=nano.specs \
	    -T $(SUPPORT)board.ld main.c serial.c $(SUPPORT)board.c -o $@

runtime.h: always
	$(SLIMELM) --generate runtime > $@

# The firmware takes only macros from this header: the interface, the names and the scales.
model.h: $(FIRST) always
	$(SLIMELM) export $(FIRST) -o $@ --precision $(PRECISION) --force >&2

first.h: $(FIRST) always
	$(SLIMELM) export $(FIRST) -o first.slm --precision $(PRECISION) --force >&2
	(echo '#define FIRST \'; od -An -v -tu1 first.slm | sed 's/[0-9][0-9]*/&,/g; s/$$/ \\/'; echo) > $@

readings.h: model.h $(DATA) always
	python3 ../readings.py $(FIRST) $(DATA) model.h > $@

.PHONY: run always
.DELETE_ON_ERROR:
