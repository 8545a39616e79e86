# A kernel with its own start-up, built as ELF-era course makefiles do: the host's gcc, a bare ld.
# On a host that is no PC, give a cross compiler's prefix: make CROSS=i686-linux-gnu-

CC = $(CROSS)gcc
CFLAGS = -m32 -march=i586 -g -Wall -fno-builtin -fno-stack-protector -I$(SAPC_TOOLS)/include
AS = $(CROSS)as
ASFLAGS = --32 -g --noexecstack

# entry.o is first, so that its first instruction is at 0x100100.
kernel.lnx: entry.o kernel.o user.o
	$(CROSS)ld -m elf_i386 -N -Ttext 100100 -o $@ $^ $(SAPC_TOOLS)/libc/libc.a

kernel.o user.o: calls.h

.PHONY: clean
clean:
	rm -f *.o kernel.lnx
