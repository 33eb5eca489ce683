# Targets for those who work on headroom: unit-tests, shims, lint, peers, ceilings, planted, forecasts, gate-rates, scale and fuzz.
UNIT_SOURCES := $(wildcard tests/unit/*_test.c)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(UNIT_SOURCES))
C_FILES := $(wildcard common/*.[ch] transports/*.[ch] kernels/*.h kernels/*/*.[ch] harness/*/*.[ch] \
  harness/*/*/*.[ch] harness/*/*/*/*.[ch] libintercube/*.[ch] libintercube/*/*.[ch] benchmarks/*.[ch] benchmarks/*/*.[ch] examples/*.[ch] packaging/*.c tests/*/*.[ch])
SCRIPTS := run.sh .ci/run packaging/completion.bash $(wildcard tests/*.sh tests/*/*.sh tests/*/*.bash tests/*/*.bats \
  tests/cli/stand_ins/* examples/ci/*.sh)

.PHONY: unit-tests shims lint peers ceilings planted forecasts gate-rates scale fuzz
# The tests run every vector width, so build them with SIMD=lowered, as tests/all.sh does.
SCENES := $(addprefix $(BUILD)/tests/programs/,blocking.o bridged.o lifetimes.o)
COUPLED := $(BUILD)/tests/programs/coupled
unit-tests: $(BUILD)/headroom $(UNIT_TESTS) $(COUPLED) $(COUPLED)-next

$(BUILD)/tests/objects.a: $(OBJECTS)
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) qcs $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/tests/objects.a
	$(MPICC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/tests/unit/profile_test: $(addprefix $(BUILD)/harness/user/profile/,handle_map.o timeline.o)

$(COUPLED): %: %.o $(SCENES) $(LIBRARY_OBJECTS) $(BUILD)/common/memory.o
	$(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(COUPLED)-next: $(COUPLED).o $(SCENES) \
  transports/rendezvous_format.c transports/rendezvous_file.c \
  $(filter-out %/rendezvous_format.o %/rendezvous_file.o,$(LIBRARY_OBJECTS)) $(BUILD)/common/memory.o
	$(MPICC) $(SOURCE_FLAGS) $(CFLAGS) $(LDFLAGS) -DWIRE_PROTOCOL=2 -o $@ $^ $(LIBRARIES)

# Without MPI, whose hooks on malloc crash ThreadSanitizer.
RACED := tests/unit/matching_test.c common/memory.c common/error.c \
  $(addprefix kernels/matching/,nic.c hashed.c list.c vector.c)
$(BUILD)/tests/unit/matching_race_test: $(RACED) $(foreach set,$(SIMD_SETS),$(BUILD)/kernels/matching/search.$(set).o) \
  $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -O1 -g -fsanitize=thread -o $@ $(filter-out %.h,$^) -lcmocka

# These need clang and its libFuzzer. `make fuzz` runs them all, and `make fuzz-import` one.
FUZZ_SECONDS ?= 600
FUZZ_CC = MPICH_CC=clang OMPI_CC=clang $(MPICC) $(SOURCE_FLAGS) -O1 -g -fno-sanitize-recover=all
FUZZED := $(addprefix fuzz-,suite hosts site program import)
.PHONY: fuzz-wire $(FUZZED)
fuzz: fuzz-wire $(FUZZED)

# Only the parsers are instrumented. The rest comes from the ordinary build. Clang lacks the macro
# with which an arena lets overruns be seen.
PARSER_OBJECTS := $(patsubst %.c,$(BUILD)/fuzz/%.o,tests/fuzz/inputs.c harness/launch/hosts.c \
  harness/launch/batch/order.c harness/api/parameter.c harness/api/params.c \
  $(addprefix harness/user/,kernel_file.c program_case.c program_command.c program_file.c source.c user_benchmarks.c user_files.c) \
  $(wildcard harness/cases/*.c harness/import/*.c) \
  $(addprefix common/,arena.c list.c text.c quantity.c suggest.c expression.c pattern.c))

$(PARSER_OBJECTS): $(BUILD)/fuzz/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(FUZZ_CC) -fsanitize=fuzzer-no-link,address,undefined -D__SANITIZE_ADDRESS__ -MMD -MP -c -o $@ $<

$(BUILD)/fuzz/inputs: $(PARSER_OBJECTS) $(filter-out $(PARSER_OBJECTS:$(BUILD)/fuzz/%=$(BUILD)/%),$(OBJECTS))
	$(FUZZ_CC) -fsanitize=fuzzer,address,undefined -o $@ $^ $(LIBRARIES)

SEEDS_suite := benchmarks/suites
SEEDS_program := benchmarks/programs
$(FUZZED): fuzz-%: $(BUILD)/fuzz/inputs
	@mkdir -p $(BUILD)/fuzz/corpus-$*
	PARSER=$* $< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=20 -artifact_prefix=$(BUILD)/fuzz/$*- \
	  $(BUILD)/fuzz/corpus-$* $(or $(SEEDS_$*),tests/fuzz/seeds/$*)

fuzz-wire:
	@mkdir -p $(BUILD)/fuzz/corpus
	printf 'intercube 1\n%032d auto 1\nhere 1a node 40 0 1\n' 0 >$(BUILD)/fuzz/corpus/directory
	printf 'intercube 1 %032d a %032d 2 1 tcp\n' 0 0 >$(BUILD)/fuzz/corpus/greeting
	head -c 200 /dev/zero >$(BUILD)/fuzz/corpus/frames
	$(FUZZ_CC) -fsanitize=fuzzer,address,undefined -o $(BUILD)/fuzz/wire tests/fuzz/wire.c \
	  common/memory.c $(LIBRARY_OBJECTS:$(BUILD)/%.o=%.c) -lm -ldl
	cd $(BUILD)/fuzz && ./wire -max_total_time=$(FUZZ_SECONDS) -max_len=1024 corpus

REAL_LIBFABRIC = -DREAL_LIBFABRIC='"$(shell $(PKG_CONFIG) --variable=libdir libfabric)/libfabric.so.1"'
$(BUILD)/tests/cards/libfabric.so.1: tests/shims/libfabric.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(REAL_LIBFABRIC) $(CFLAGS) -shared -o $@ $< -ldl

shims: $(if $(filter no,$(FABRIC)),,$(BUILD)/tests/cards/libfabric.so.1)
shims: $(BUILD)/tests/faults.so

$(BUILD)/tests/faults.so: tests/shims/faults.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(MPICC) $(SOURCE_FLAGS) $(CFLAGS) -shared -fPIC -o $@ $<

# With its default budget of paths, the analyzer alone would take half of CI's time.
TIDY_FLAGS = -Xclang -analyzer-config -Xclang max-nodes=20000 \
  $(SOURCE_FLAGS) $(REAL_LIBFABRIC) -I/usr/include/hypre -Ilibintercube -Iharness/user $(SIMD_512) \
  $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(TIDY_MPICC) -show)))
TIDY_MPICC = $(if $(filter harness/user/replay/smpi/%,$<),smpicc,$(MPICC))
TIDIED := $(patsubst %.c,$(BUILD)/%.tidied,$(filter %.c,$(C_FILES)))

$(BUILD)/%.tidied: %.c $(filter %.h,$(C_FILES)) .clang-tidy | $(BUILD)/build_facts.h
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

lint: $(TIDIED)
	clang-format --dry-run -Werror $(C_FILES) $(wildcard kernels/*/*.cl)
	shellcheck -x $(SCRIPTS)
	tests/includes.sh

# Debian builds hypre and FFTW on Open MPI, and has ScaLAPACK for MPICH.
PEER_pfmg := mpicc.openmpi -I/usr/include/hypre tests/peers/pfmg.c -lHYPRE
PEER_fftw := mpicc.openmpi tests/peers/fftw.c -lfftw3_mpi -lfftw3
PEER_pdtran := mpicc.mpich tests/peers/pdtran.c -lscalapack-mpich
PEER_stream := $(MPICC) tests/peers/stream.c $(BUILD)/libintercube.a -lm -ldl -lrt

$(BUILD)/peers/stream: $(BUILD)/libintercube.a
$(BUILD)/peers/%: tests/peers/%.c tests/peers/peer.h
	@mkdir -p $(@D)
	$(PEER_$*) -O3 -I. -Wall -Wextra -o $@ || \
	  { echo "docs/performance.md names the packages that the peers need" >&2; exit 1; }

peers: $(BUILD)/headroom $(addprefix $(BUILD)/peers/,pfmg fftw pdtran stream)
	tests/peers/compare.sh $(BUILD) $(PEERS)

KERNEL_FLAGS_loops_bytes := -DONLY_BYTES
KERNEL_FLAGS_gemm := -lopenblas
PEER_KERNELS := $(addprefix $(BUILD)/peers/,loops.so loops_bytes.so gemm.so)

$(BUILD)/peers/loops.so $(BUILD)/peers/loops_bytes.so: tests/peers/loops.c $(BUILD)/include/headroom.h
$(BUILD)/peers/gemm.so: tests/peers/gemm.c $(BUILD)/include/headroom.h
$(PEER_KERNELS): $(BUILD)/peers/%.so:
	@mkdir -p $(@D)
	$(MPICC) -O3 -march=native -fopenmp-simd -shared -fPIC -Wall -Wextra -I$(BUILD)/include \
	  $(filter %.c,$^) $(KERNEL_FLAGS_$*) -o $@

ceilings: $(BUILD)/headroom $(PEER_KERNELS)
	tests/peers/ceilings.sh $(BUILD)

planted: all
	tests/peers/planted.sh $(BUILD) $(MPICC)

forecasts: all
	tests/peers/forecasts.sh $(BUILD) $(call shell_quote,$(APPS))

gate-rates: all
	BUILD=$(BUILD) MPICC=$(MPICC) tests/peers/gate.sh kernel $(call shell_quote,$(MPIEXEC)) $(PERCENTS)

scale: $(BUILD)/headroom
	tests/scale.sh $(BUILD)

-include $(PARSER_OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(COUPLED).d $(SCENES:.o=.d)
