# `make demo` sets this machine up, builds Stockade, and shows it at work.

.PHONY: demo
demo:
	@scripts/setup.sh demo
	@$(MAKE) -j$(JOBS) all
	@scripts/demo.sh

.PHONY: starters
starters:
	@scripts/setup.sh check
	@$(MAKE) -j$(JOBS) all
	@scripts/starters.sh
