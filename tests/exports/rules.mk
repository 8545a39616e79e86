# speedscope's own page and schema, which the tests open our export with.

SPEEDSCOPE := build/tests/speedscope
SPEEDSCOPE_VERSION := 1.25.0
SPEEDSCOPE_SHA256 := 2831f1e0d26df914b477e522d78b8485511495a6af81a0b88158f8b48f9e0d03

$(SPEEDSCOPE)/index.html:
	$(call step,NPM)
	$(Q)cd $(@D) && archive=$$(npm pack --loglevel=error speedscope@$(SPEEDSCOPE_VERSION)) && \
	    echo "$(SPEEDSCOPE_SHA256)  $$archive" | sha256sum --check --quiet && \
	    tar -xzmf "$$archive" --strip-components=3 package/dist/release

test-programs: $(SPEEDSCOPE)/index.html
