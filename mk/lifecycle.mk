# What is built into Stockade so that it can run scripts as each package manager would.

GENERATED += $(BUILD)/gen/identify.inc $(BUILD)/gen/standalone.inc $(BUILD)/gen/standalone_classic.inc \
	$(BUILD)/gen/pnpm_skipped.inc

$(BUILD)/gen/identify.inc: src/managers/identify.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -v '^ */[/*]' $< | $(BASE64))\"" >$@

$(BUILD)/gen/standalone.inc $(BUILD)/gen/standalone_classic.inc: $(BUILD)/gen/%.inc: src/managers/yarn/%.cjs
	@mkdir -p $(@D)
	@grep -v '^ */[/*]' $< | sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' >$@

$(BUILD)/gen/pnpm_skipped.inc: src/managers/pnpm/skipped-commands.txt
	@mkdir -p $(@D)
	@sed '/^#/d; s/.*/"&",/' $< >$@
