# html.c takes in the page's files with .incbin, which the compiler's dependency lists do not show.
build/host/exports/html.o build/sanitized/host/exports/html.o: $(wildcard host/exports/page/*)

.PHONY: bench-html
BENCHES += bench-html

# host/profile/rules.mk, which says how to make the big profile, is read after this file.
bench-html: $(PCSAMP) build/bench/big/big.elf build/bench/big/1000000.pcs ## time a big profile's page
	$(Q)/usr/bin/python3 -B -m bench.page
