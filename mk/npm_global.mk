# The code with which npm has Stockade build global packages, as a string for src/managers/global/npm.c.

GENERATED += $(BUILD)/gen/npm_global.inc

$(BUILD)/gen/npm_global.inc: src/managers/global/npm.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -Ev '^ */[/*].*\*/$$|^//' $< | $(BASE64))\"" >$@
