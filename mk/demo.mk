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

# `make applications DIR=...`: see docs/applications.md.
.PHONY: applications
applications:
	$(if $(DIR),,$(error Name the directory of checkouts: make applications DIR=...))
	@scripts/setup.sh check
	@$(MAKE) -j$(JOBS) all
	@tests/applications/run.sh '$(DIR)' $(NAMES)
