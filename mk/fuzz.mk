# A fuzz target is tests/fuzz/NAME_fuzz.c, and its seeds are the files of tests/fuzz/seeds/NAME/.
#
#   make fuzz-short                         a fixed run of each; `make check` does it under the sanitizers
#   make fuzz [FUZZ=NAME] [FUZZ_SECONDS=N]  guided by coverage; needs clang and its libFuzzer

FUZZ ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SECONDS ?= 60
FUZZ_RUNS ?= 3000
FUZZ_SEED ?= 1

.PHONY: fuzz fuzz-short fuzz-guided
fuzz-short: $(FUZZ:%=$(BUILD)/tests/fuzz/%.short)

fuzz:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link" fuzz-guided

fuzz-guided: $(FUZZ:%=$(BUILD)/tests/fuzz/%.guided)

# A slow target lowers its own count here: FUZZ_RUNS_NAME = 500
$(BUILD)/tests/fuzz/%.short: $(BUILD)/tests/fuzz/%_fuzz
	@$< $(FUZZ_SEED) $(or $(FUZZ_RUNS_$*),$(FUZZ_RUNS)) $<.last $(sort $(wildcard tests/fuzz/seeds/$*/*)) || \
		{ echo "fuzz $*: failed on the input in $<.last"; exit 1; }
	@echo "fuzz $*: ok"

$(BUILD)/tests/fuzz/%.guided: $(BUILD)/tests/fuzz/%_libfuzzer
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1 -artifact_prefix=$<. \
		$<.corpus tests/fuzz/seeds/$*

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/fuzz/driver.o $(ARCHIVE)
	@$(LINK) $(WRAPPED) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/fuzz/%_libfuzzer: $(BUILD)/tests/fuzz/%_fuzz.o $(ARCHIVE)
	@$(LINK) $(WRAPPED) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

# This target stands in for the kernel's side of the seccomp listener.
$(BUILD)/tests/fuzz/trap_%: private WRAPPED := -Wl,--wrap=ioctl
