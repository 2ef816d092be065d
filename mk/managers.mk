# What src/managers/ needs beyond the common rules.

LIBRARIES += yaml-0.1
GENERATED += $(BUILD)/gen/restraint.inc $(BUILD)/gen/yarn_plugin.inc

$(BUILD)/gen/restraint.inc: src/managers/restraint.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -v '^ */[/*]' $< | base64 -w0)\"" >$@

$(BUILD)/gen/yarn_plugin.inc: src/managers/yarn/plugin.cjs
	@mkdir -p $(@D)
	@sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $< >$@

FUZZ_RUNS_tree = 1500
