# What a record says of the measurer, and the fixtures that are built in. `make COMMIT=...` is for a build
# outside a git checkout.

FIXTURES := $(sort $(wildcard src/measure/fixtures/*.json))
ORIGIN_SERVER := $(sort $(wildcard src/measure/origins/server/*.js))
MEASURER := $(sort $(shell find src/measure -name '*.[ch]')) $(FIXTURES) $(ORIGIN_SERVER)
COMMIT ?= $(shell test -e .git && git describe --always --abbrev=40 --dirty --exclude '*' 2>/dev/null)
GENERATED += $(BUILD)/gen/fixtures.inc $(BUILD)/gen/origin_server.inc $(BUILD)/gen/measurer.h

$(BUILD)/gen/fixtures.inc: $(FIXTURES) src/measure/fixtures
	@mkdir -p $(@D)
	@for file in $(FIXTURES); do \
		scripts/octal.sh $$file; echo ,; done >$@

$(BUILD)/gen/origin_server.inc: $(ORIGIN_SERVER) src/measure/origins/server
	@mkdir -p $(@D)
	@for file in $(ORIGIN_SERVER); do echo "{\"$${file##*/}\","; \
		scripts/octal.sh $$file; echo '},'; done >$@

$(BUILD)/gen/measurer.h: FORCE
	@mkdir -p $(@D)
	@printf '#define MEASURER_COMMIT "%s"\n#define MEASURER_SHA256 "%.64s"\n' '$(COMMIT)' \
		"$$($(SHA256SUM) $(MEASURER) | $(SHA256SUM))" >$@.new
	@cmp -s $@.new $@ || cp $@.new $@

# `stockade corpus` with this system's jail, which takes itself for macOS's: it writes darwin records.
test-programs: $(BUILD)/tests/bin/corpus-darwin
$(BUILD)/tests/bin/corpus-darwin: $(BUILD)/src/cli/corpus_main.o $(BUILD)/src/os/macos/platform.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LDLIBS)
