# ESLint, and TypeScript's checker over JSDoc types, for each JavaScript file. Made-up packages under a
# fixtures/ directory are linted only. scripts/setup.d/20-tools.sh installs both tools.

JS_FILES := $(shell find src scripts tests $(wildcard bench examples packaging) -name node_modules -prune -o \
	\( -name '*.js' -o -name '*.cjs' -o -name '*.mjs' \) -print)
JS_TYPED := $(foreach file,$(JS_FILES),$(if $(findstring /fixtures/,$(file)),,$(file)))
JS_TOOLS := .cache/tools/node_modules
JS_NODE := NODE_PATH=$(JS_TOOLS) .cache/node-recent/bin/node

.PHONY: lint-javascript
lint: lint-javascript
lint-javascript: downloads
	@$(JS_NODE) $(JS_TOOLS)/eslint/bin/eslint.js --config tests/tools/eslint.config.js --max-warnings 0 $(JS_FILES)
	@$(JS_NODE) $(JS_TOOLS)/typescript/bin/tsc --noEmit --allowJs --checkJs --strict --skipLibCheck \
		--module nodenext --target es2023 --lib es2023 --typeRoots $(JS_TOOLS)/@types --types node \
		$(filter-out tests/tools/%,$(JS_TYPED))
