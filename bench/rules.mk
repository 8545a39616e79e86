# `make bench`, and the oracle that it shares with the tests.

ORACLE := build/bench/oracle.so

$(ORACLE): bench/host/oracle.c
	$(call step,CC)
	$(Q)$(CC) $(HOST_CPPFLAGS) -O2 -g $(WARNINGS) -shared -fPIC -MMD -MP $< -lglib-2.0 -o $@

test-programs: $(ORACLE)

.PHONY: bench

# One at a time, even under -j, since some of them measure time. Any rules.mk may add to BENCHES.
bench: all $(ORACLE) ## measure accuracy, cost and speed beside their baselines
	$(Q)for goal in $(sort $(BENCHES)); do $(MAKE) --no-print-directory $$goal || exit; done
