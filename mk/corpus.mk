# What src/corpus/ embeds, and the corpus that the built-in catalog comes from. See docs/corpus.md.
#
#   make catalog    collates corpus/ into catalog/catalog.json
#   make corpus     measures corpus/packages.txt afresh first; with PACKAGES="[--missing] NAME[@VERSION]...", only those

$(BUILD)/gen/corpus/%.inc: src/corpus/%
	@mkdir -p $(@D)
	@{ scripts/octal.sh $< | sed "s/\"//g; s/\\\\[0-7]*/'&',/g"; echo 0; } >$@

$(BUILD)/src/corpus/report/report.o: $(BUILD)/gen/corpus/report/report.css.inc $(BUILD)/gen/corpus/report/report.js.inc
$(BUILD)/src/corpus/screen/prescreen.o: $(BUILD)/gen/corpus/screen/self_test.json.inc

.PHONY: catalog corpus
catalog: all
	@$(BUILD)/stockade corpus -C corpus verify --signed --expect 1
	@$(BUILD)/stockade corpus -C corpus collate --out catalog/catalog.json

corpus: all
	@scripts/measure-corpus.sh $(BUILD)/stockade $(PACKAGES)
	@$(MAKE) catalog

.PHONY: lint-workflows
lint: lint-workflows
lint-workflows: downloads
	@PATH=$$PATH:$$PWD/.cache/actionlint/bin; if command -v actionlint >/dev/null; \
		then actionlint .github/workflows/*.yml; else echo "lint-workflows: skipped, for want of actionlint"; fi
