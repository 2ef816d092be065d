# What is built into Stockade so that it can run scripts as each package manager would.

GENERATED += $(BUILD)/gen/identify.inc $(BUILD)/gen/yarn_standalone.inc $(BUILD)/gen/pnpm_skipped.inc

$(BUILD)/gen/identify.inc: src/managers/identify.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -v '^ */[/*]' $< | base64 -w0)\"" >$@

$(BUILD)/gen/yarn_standalone.inc: src/managers/yarn/standalone.cjs
	@mkdir -p $(@D)
	@grep -v '^ */[/*]' $< | sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' >$@

$(BUILD)/gen/pnpm_skipped.inc: src/managers/pnpm/skipped-commands.txt
	@mkdir -p $(@D)
	@sed '/^#/d; s/.*/"&",/' $< >$@
