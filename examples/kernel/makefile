# Builds the example against an installed pcsampler, into the current directory.
# `make profile` boots it and shows where the time went.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
VPATH := $(HERE) $(HERE)user

CROSS ?= i686-linux-gnu-
CC := $(CROSS)gcc -m32
LD := $(CROSS)ld -m elf_i386
PCSAMP ?= pcsamp

CPPFLAGS := $(shell pkg-config --cflags pcsampler)
LDLIBS := $(shell pkg-config --libs pcsampler)
# At -O0 every function has a frame pointer, so stacks need no unwind table.
CFLAGS := -O0 -g -Wall -Wextra -ffreestanding -fno-pie -fno-stack-protector \
    -fno-asynchronous-unwind-tables
USER_ADDRESS := 0x400000
PROGRAMS := primes.elf sort.elf
OBJECTS := boot.o machine.o main.o task.o
REPORT := $(PCSAMP) report --elf primes=primes.elf --elf sort=sort.elf kernel.elf kernel.log

kernel.elf: kernel.ld $(OBJECTS)
	$(LD) -T $^ $(LDLIBS) -o $@

$(PROGRAMS): %.elf: %.o
	$(LD) -e program -Ttext-segment=$(USER_ADDRESS) $< -o $@

boot.o: $(PROGRAMS)
$(OBJECTS) $(PROGRAMS:.elf=.o): kernel.h system.h

.PHONY: profile clean
profile: kernel.elf
	$(PCSAMP) run kernel.elf >kernel.log
	$(REPORT) --by task
	$(REPORT) --top 8

clean:
	rm -f *.o *.elf kernel.log
