# `make bench`, and the oracle that it shares with the tests.

ORACLE := build/bench/oracle.so
BENCH_TOOLS := $(ORACLE) build/bench/samples

$(ORACLE): bench/host/oracle.c bench/host/qemu_versions.c $(wildcard bench/host/qemu_*.h)
	$(call step,CC)
	$(Q)$(CC) $(HOST_CPPFLAGS) -O2 -g $(WARNINGS) -shared -fPIC $(filter %.c,$^) -lglib-2.0 -o $@

build/bench/samples: bench/host/samples.c $(filter-out %/main.o,$(HOST_OBJECTS))
	$(call step,LD)
	$(Q)$(CC) $(HOST_CPPFLAGS) $(CFLAGS) $(WARNINGS) $^ $(HOST_LIBS) -o $@

test-programs: $(BENCH_TOOLS)

.PHONY: bench bench-accuracy bench-cost
BENCHES += bench-accuracy bench-cost

# One at a time, even under -j, since some of them measure time. Any rules.mk may add to BENCHES.
bench: all $(BENCH_TOOLS) ## measure accuracy, cost and speed beside their baselines
	$(Q)status=0; for goal in $(sort $(BENCHES)); do \
	    $(MAKE) --no-print-directory $$goal || status=1; done; exit $$status

bench-accuracy: all $(BENCH_TOOLS) ## check each mode's profiles against exact counts
	$(Q)CROSS=$(CROSS) /usr/bin/python3 -B -m bench.targets accuracy

bench-cost: all $(BENCH_TOOLS) ## count the instructions of each mode's tick
	$(Q)CROSS=$(CROSS) /usr/bin/python3 -B -m bench.targets cost

.PHONY: bench-outside
BENCHES += bench-outside
bench-outside: all $(ORACLE) ## measure the recorder from outside: truth, CPU time and memory
	$(Q)CROSS=$(CROSS) PCSAMP=$(CURDIR)/$(PCSAMP) PYTHONPATH=tests /usr/bin/python3 -B -m bench.outside

.PHONY: bench-cycles
BENCHES += bench-cycles
bench-cycles: all ## measure the model of --cycles against this host's CPU, and its speed against Callgrind
	$(Q)CROSS=$(CROSS) PCSAMP=$(CURDIR)/$(PCSAMP) PYTHONPATH=tests /usr/bin/python3 -B -m bench.cycles

tidy/bench/timed/main.c: TIDY_FLAGS := -DROUND=timed_round -DROUNDS=1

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

.PHONY: bench-html
BENCHES += bench-html
bench-html: $(PCSAMP) $(BIG_PROFILE) ## time a big profile's page
	$(Q)/usr/bin/python3 -B -m bench.page
