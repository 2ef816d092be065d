# `make bench` runs each bench/NN-name.sh in turn; `make bench BENCH=name` runs one. They share bench/rows.bash.

BENCHMARKS := $(sort $(wildcard bench/[0-9][0-9]-$(or $(BENCH),*).sh))

.PHONY: bench
bench:
	@scripts/setup.sh check
	@scripts/setup.sh bench
	@bench/setup.sh
	@$(MAKE) -j$(JOBS) all test-programs
	@status=0; for benchmark in $(BENCHMARKS); do $$benchmark || status=1; done; exit $$status
