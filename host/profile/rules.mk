# `make bench-speed`, and the big profile that it and the page's benchmark read.

BIG := build/bench/big
BIG_PROFILE := $(BIG)/big.elf $(BIG)/1000000.pcs

build/bench/big_capture: bench/host/big_capture.c $(filter-out %/main.o,$(HOST_OBJECTS))
	$(call step,LD)
	$(Q)$(CC) $(HOST_CPPFLAGS) $(CFLAGS) $(WARNINGS) $^ $(HOST_LIBS) -o $@

$(BIG)/big.c:
	$(call step,GEN)
	$(Q){ echo 'volatile int sink;'; seq 0 4999 | \
	    sed 's/.*/void function_&(void)\n{\n    sink += &;\n    sink *= 3;\n    sink ^= &;\n}/'; } >$@

$(BIG)/big.elf: $(BIG)/big.c
	$(call step,CC)
	$(Q)$(TARGET_CC) -g -fno-pie -c $< -o $(BIG)/big.o
	$(Q)$(TARGET_LD) -e function_0 -Ttext 0x100100 $(BIG)/big.o -o $@

$(BIG)/%.pcs: $(BIG)/big.elf build/bench/big_capture
	$(call step,GEN)
	$(Q)build/bench/big_capture $< $* >$@

.PHONY: bench-speed
BENCHES += bench-speed

bench-speed: $(PCSAMP) $(BIG_PROFILE) build/bench/big_capture ## time report beside Go's pprof
	$(Q)/usr/bin/python3 -B -m bench.speed
