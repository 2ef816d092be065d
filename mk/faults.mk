# docs/faults.md describes these.

KERNELS ?= linux-image-amd64 linux-image-6.12-amd64 linux-image-arm64
FUZZ_RUNS_intent = 500

.PHONY: check-faults check-kernels
check-faults check-kernels: check-tools

check-faults:
	@tests/run.sh --tier full,landlock --user ordinary $(wildcard tests/faults/*.bats)

check-kernels:
	@status=0; for kernel in $(KERNELS); do tests/kernels/boot.sh $$kernel || status=1; done; exit $$status

.PHONY: check-tools
check-tools:
	@scripts/setup.sh check
	@$(MAKE) -j$(JOBS) all test-programs
