# The code that decides which .npm-extension file npm runs, as a string for src/managers/npm/extension.c.

GENERATED += $(BUILD)/gen/npm_extension.inc

$(BUILD)/gen/npm_extension.inc: src/managers/npm/extension.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -v '^ */[/*]' $< | $(BASE64))\"" >$@
