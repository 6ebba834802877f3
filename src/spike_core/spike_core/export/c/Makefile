# `make` builds `host`, which runs the model on this computer.
# `make firmware` builds the two examples for QEMU's Cortex-M4 board, mps2-an386.

CFLAGS ?= -O2
CROSS ?= arm-none-eabi-
CPU ?= cortex-m4

WARNINGS := -std=c99 -Wall -Wextra -pedantic
BOARD := extras/mps2
FIRMWARE := -mcpu=$(CPU) -mthumb -O2 -ffreestanding -nostdlib -T $(BOARD)/board.ld \
	-ffunction-sections -fdata-sections -Wl,--gc-sections

.PHONY: firmware clean

host: extras/host.c spike_model.c spike_model.h
	$(CC) $(WARNINGS) $(CFLAGS) $(filter %.c,$^) $(LDFLAGS) -o $@

firmware: link.elf whole.elf

%.elf: $(BOARD)/%.c $(BOARD)/board.c $(BOARD)/board.h $(BOARD)/board.ld spike_model.c spike_model.h
	$(CROSS)gcc $(WARNINGS) $(FIRMWARE) $(filter %.c,$^) -lgcc -o $@

clean:
	rm -f host link.elf whole.elf
