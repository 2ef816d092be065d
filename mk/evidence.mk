# `make evidence [BINARY=FILE [SHA256=HASH]] [CASES=2,3] [TIERS=landlock] [OUT=DIR]`: see docs/evidence.md.

.PHONY: evidence
evidence: $(if $(BINARY),,all)
	@scripts/evidence.sh --binary "$(or $(BINARY),$(BUILD)/stockade)" --out "$(or $(OUT),$(BUILD)/evidence)" \
		$(if $(SHA256),--sha256 "$(SHA256)") $(if $(CASES),--case "$(CASES)") $(if $(TIERS),--tier "$(TIERS)")

BENCH_PROGRAMS := $(BUILD)/bench/lengthen $(BUILD)/bench/repeat-run
bench: $(BENCH_PROGRAMS)
-include $(BENCH_PROGRAMS:=.d)

$(BENCH_PROGRAMS): %: %.o $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS)

FUZZ_RUNS_key = 1000
FUZZ_RUNS_journal = 1000
FUZZ_RUNS_find = 1000
FUZZ_RUNS_inventory = 1000
