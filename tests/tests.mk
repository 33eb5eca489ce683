# Targets for those who work on headroom: unit-tests, shims, lint and peers.
UNIT_SOURCES := $(wildcard tests/unit/*_test.c)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(UNIT_SOURCES))
C_FILES := $(wildcard common/*.[ch] transports/*.[ch] kernels/*.h kernels/*/*.[ch] harness/*.[ch] \
  benchmarks/*.[ch] tests/*/*.[ch])
SCRIPTS := run.sh .ci/run $(wildcard tests/*.sh tests/*/*.sh tests/*/*.bash tests/*/*.bats)

.PHONY: unit-tests shims lint peers
# The tests run every vector width, so build them with SIMD=lowered, as tests/all.sh does.
unit-tests: $(UNIT_TESTS)

$(UNIT_TESTS): %: %.o $(OBJECTS)
	$(MPICC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

shims: $(BUILD)/tests/faults.so

$(BUILD)/tests/faults.so: tests/shims/faults.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(MPICC) $(SOURCE_FLAGS) $(CFLAGS) -shared -fPIC -o $@ $<

TIDY_FLAGS = $(SOURCE_FLAGS) -I/usr/include/hypre $(SIMD_avx512) \
  $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
TIDIED := $(patsubst %.c,$(BUILD)/%.tidied,$(filter %.c,$(C_FILES)))

$(BUILD)/%.tidied: %.c $(filter %.h,$(C_FILES)) .clang-tidy | $(BUILD)/build_facts.h
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

lint: $(TIDIED)
	clang-format --dry-run -Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)

# Debian builds hypre and FFTW on Open MPI, and has ScaLAPACK for MPICH.
PEER_pfmg := mpicc.openmpi -I/usr/include/hypre tests/peers/pfmg.c -lHYPRE
PEER_fftw := mpicc.openmpi tests/peers/fftw.c -lfftw3_mpi -lfftw3
PEER_pdtran := mpicc.mpich tests/peers/pdtran.c -lscalapack-mpich

$(BUILD)/peers/%: tests/peers/%.c tests/peers/peer.h
	@mkdir -p $(@D)
	$(PEER_$*) -O3 -I. -Wall -Wextra -o $@ || \
	  { echo "docs/performance.md names the packages that the peers need" >&2; exit 1; }

peers: $(BUILD)/headroom $(addprefix $(BUILD)/peers/,pfmg fftw pdtran)
	tests/peers/compare.sh $(BUILD) $(PEERS)

-include $(UNIT_TESTS:=.d)
