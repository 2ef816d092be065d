# The macOS back end on Linux, over a simulated kernel. `tests/run.sh --tier seatbelt` runs it.

ifeq ($(SYSTEM),linux)
SEATBELT := $(BUILD)/seatbelt
seatbelt_objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))
SEATBELT_MODEL := $(call seatbelt_objects,tests/seatbelt/model_*.c)
SEATBELT_PROCESSES := $(call seatbelt_objects,tests/seatbelt/process_table.c tests/seatbelt/protocol.c)
SEATBELT_PROFILE := $(patsubst %,$(BUILD)/src/jail/macos/%.o,profile file_rules sbpl spellings)
# These come before the archive, which is then asked for nothing of the Linux back end.
SEATBELT_BACK_END := $(call seatbelt_objects,src/jail/macos/*.c src/os/macos/jailed.c src/os/macos/channel.c tests/seatbelt/seatbelt.c) \
	$(BUILD)/tests/seatbelt/bound_sockets.o $(SEATBELT_PROCESSES)
SEATBELT_HELPERS := $(HELPERS:$(BUILD)/%=$(SEATBELT)/%)
SEATBELT_TESTS := $(patsubst %,$(BUILD)/tests/unit/jail/%_test,seatbelt_model seatbelt_files seatbelt_walls)

.PHONY: seatbelt
test-programs: seatbelt
seatbelt: $(SEATBELT)/kernel $(SEATBELT)/stockade $(SEATBELT_HELPERS)

$(SEATBELT)/kernel: $(call seatbelt_objects,tests/seatbelt/kernel_*.c) $(SEATBELT_MODEL) $(SEATBELT_PROCESSES) $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -pthread -o $@ $^ $(LDLIBS)

$(SEATBELT)/stockade: $(BUILD)/src/cli/main.o $(SEATBELT_BACK_END) $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -Wl,--wrap=main -o $@ $^ $(LDLIBS)

$(SEATBELT_HELPERS): $(SEATBELT)/stockade-%: $(BUILD)/src/cli/%_main.o $(SEATBELT_BACK_END) $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -Wl,--wrap=main -o $@ $^ $(LDLIBS)

$(SEATBELT_HELPERS): private LIBRARIES += libcurl

# The back end's own tests. Their objects follow the archive, so it is named again.
SEATBELT_LOG_TESTS := $(addprefix $(BUILD)/tests/,unit/jail/system_log_test fuzz/system_log_fuzz fuzz/system_log_libfuzzer)
SEATBELT_PART_TESTS := $(patsubst %,$(BUILD)/tests/unit/jail/%_test,tree scaffold)
$(SEATBELT_TESTS): $(SEATBELT_MODEL) $(SEATBELT_PROFILE)
$(filter %files_test,$(SEATBELT_TESTS)): $(BUILD)/tests/seatbelt/scene.o
$(SEATBELT_LOG_TESTS): $(BUILD)/src/jail/macos/system_log.o $(SEATBELT_PROFILE)
$(SEATBELT_PART_TESTS): $(BUILD)/tests/unit/jail/%_test: $(BUILD)/src/jail/macos/%.o $(SEATBELT_PROFILE)
$(SEATBELT_TESTS) $(SEATBELT_LOG_TESTS) $(SEATBELT_PART_TESTS): private LDLIBS = $(ARCHIVE) $(shell pkg-config --libs $(LIBRARIES))
endif
