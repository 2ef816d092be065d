# The example manifest of docs/agent.md. mk/manual.mk uninstalls its directory.

.PHONY: install-agent
install: install-agent
install-agent:
	mkdir -p "$(SHARE)/stockade/triage" && install -m 644 examples/triage/tools.json "$(SHARE)/stockade/triage/tools.json"
