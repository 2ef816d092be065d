# What src/npm/ needs beyond the common rules.

LIBRARIES += yaml-0.1
GENERATED += $(BUILD)/gen/restraint.inc $(BUILD)/gen/yarn_plugin.inc

$(BUILD)/gen/restraint.inc: src/npm/restraint.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -v '^ */[/*]' $< | base64 -w0)\"" >$@

$(BUILD)/gen/yarn_plugin.inc: src/npm/yarn_plugin.cjs
	@mkdir -p $(@D)
	@sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $< >$@

FUZZ_RUNS_tree = 1500
