# Settings: MPICC, MPIEXEC, CFLAGS, LDFLAGS, PKG_CONFIG, PAPI=no, FABRIC=no, SIMGRID=no, OPENCL=no,
# BUILD, PREFIX, DESTDIR. See docs/install.md.
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O3 -g
PAPI ?= yes
OBJCOPY ?= objcopy
VERSION := 0.3.0
SONAME := libintercube.so.0

# Debian points plain mpicc at Open MPI as soon as any package brings that in, so prefer
# mpicc.mpich there. An mpicc from a module or conda comes first in PATH and is taken as it is.
ifndef MPICC
MPICC := $(if $(filter-out /usr/bin/% /bin/%,$(shell command -v mpicc)),mpicc,$\
           $(if $(shell command -v mpicc.mpich),mpicc.mpich,mpicc))
endif
# The launcher is the wrapper's sibling: one from another MPI starts N worlds of one rank.
ifndef MPIEXEC
MPIEXEC := $(shell echo "$$(command -v $(firstword $(MPICC)))" | \
             sed -n 's|/mpicc\([^/]*\)$$|/mpiexec\1|p' | grep . || echo mpiexec)
endif

FABRIC ?= $(if $(shell $(PKG_CONFIG) --exists libfabric 2>/dev/null && echo found),yes,no)
OPENCL ?= $(if $(shell $(PKG_CONFIG) --exists OpenCL 2>/dev/null && echo found),yes,no)
PACKAGES := hwloc jansson libcrypto $(if $(filter no,$(PAPI)),,papi)
COMMIT := $(shell test -e .git && git describe --always --abbrev=12 --exclude='*' --dirty 2>/dev/null)
# Without -fno-fast-math, Intel's icx reorders sums and flushes tiny numbers, and its older releases drop tests for NaN.
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -I. -I$(BUILD) -fopenmp -fPIC -fno-semantic-interposition \
  -fno-fast-math -ffp-contract=fast -Wall -Wextra \
  -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
  $(shell $(PKG_CONFIG) --cflags $(PACKAGES) $(if $(filter no,$(FABRIC)),,libfabric) 2>/dev/null) \
  $(if $(filter no,$(OPENCL)),,$(shell $(PKG_CONFIG) --cflags OpenCL 2>/dev/null))
# These releases of gcc take members that a designated initializer leaves out for forgotten ones.
ifneq ($(filter 8 8.% 9 9.% 10 10.%,$(shell $(MPICC) -dumpversion 2>/dev/null)),)
SOURCE_FLAGS += -Wno-missing-field-initializers
endif
# A visible name would replace a function of that name in every library that is loaded.
COMPILE = $(MPICC) $(SOURCE_FLAGS) -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) -MMD -MP
LIBRARIES := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null || \
               echo $(addprefix -l,$(PACKAGES:lib%=%))) -lm -ldl -lrt

# Each *.simd.c is compiled once per instruction set; the choice is made at run time.
SIMD_SETS := portable 256 512
SIMD_portable := -DSIMD_SET=portable -DVECTOR_BYTES=16
SIMD_256 := -DSIMD_SET=256 -DVECTOR_BYTES=32
SIMD_512 := -DSIMD_SET=512 -DVECTOR_BYTES=64
# SIMD=lowered keeps each width but not its instructions, so that tests run all three anywhere.
SIMD_MACHINE := $(if $(filter lowered,$(SIMD)),,$(shell $(MPICC) -dumpmachine 2>/dev/null))
sve_flags = -march=armv8.2-a+sve -msve-vector-bits=$(1)
ifneq ($(findstring x86_64,$(SIMD_MACHINE)),)
SIMD_256 += -mavx2 -mfma
SIMD_512 += -mavx512f -mavx2 -mfma
else ifneq ($(and $(findstring aarch64,$(SIMD_MACHINE)), \
  $(shell $(MPICC) $(call sve_flags,256) -include arm_sve.h -E -x c /dev/null >/dev/null 2>&1 && echo yes)),)
SIMD_256 += $(call sve_flags,256)
SIMD_512 += $(call sve_flags,512)
SOURCE_FLAGS += -DHAS_SVE_SETS
else
SOURCE_FLAGS += -Wno-psabi
endif

ALL_SOURCES := $(wildcard common/*.c transports/*.c kernels/*/*.c libintercube/*.c libintercube/*/*.c harness/*/*.c harness/*/*/*.c \
  benchmarks/*.c benchmarks/*/*.c)
SIMD_SOURCES := $(filter %.simd.c,$(ALL_SOURCES))
PROFILE_SOURCES := $(wildcard harness/user/profile/*.c)
LEFT_OUT := $(PROFILE_SOURCES) benchmarks/main.c benchmarks/simulated.c harness/measure/$(if $(filter no,$(PAPI)),events_papi,events_none).c \
  common/$(if $(filter no,$(OPENCL)),device_opencl,device_none).c \
  $(addprefix transports/,$(if $(filter no,$(FABRIC)),fabric.c fabric_device.c fabric_endpoint.c fabric_log.c fabric_provider.c fabric_shared.c mailbox_fabric.c,fabric_none.c))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(SIMD_SOURCES) $(LEFT_OUT),$(ALL_SOURCES))) \
  $(foreach set,$(SIMD_SETS),$(patsubst %.simd.c,$(BUILD)/%.$(set).o,$(SIMD_SOURCES)))

.PHONY: all examples clean FORCE
.DELETE_ON_ERROR:
all: $(BUILD)/headroom $(BUILD)/libheadroom-profile.so $(BUILD)/libintercube.a $(BUILD)/libintercube.so $(BUILD)/include/intercube.h \
  $(BUILD)/include/headroom.h

$(BUILD)/headroom: $(BUILD)/benchmarks/main.o $(OBJECTS)
	$(MPICC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

# It is preloaded into users' programs, so it brings no other library along: not MPI, and no sanitizer.
PROFILE_OBJECTS := $(patsubst %.c,$(BUILD)/profile/%.o,$(PROFILE_SOURCES) $(addprefix common/,clock.c error.c memory.c))
$(BUILD)/libheadroom-profile.so: $(PROFILE_OBJECTS)
	$(MPICC) -shared -Wl,--as-needed,--gc-sections $(filter-out -fsanitize%,$(CFLAGS) $(LDFLAGS)) -o $@ $^ -pthread -ldl -lrt -lm

$(PROFILE_OBJECTS): $(BUILD)/profile/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) -fno-sanitize=all -ffunction-sections -ftls-model=initial-exec -c -o $@ $<

# The library shows its users no name but intercube_*, so that none can clash with theirs.
LIBRARY_OBJECTS := $(filter-out $(BUILD)/libintercube/gateway/% %/group.o %/message.o %/rendezvous.o $(BUILD)/transports/mailbox_%, \
  $(filter $(BUILD)/libintercube/% $(BUILD)/transports/% %/matching/hashed.o %/common/error.o \
    %/common/clock.o,$(OBJECTS)))

$(BUILD)/libintercube.o: $(LIBRARY_OBJECTS)
	$(LD) -r -o $@ $^
	$(OBJCOPY) --wildcard --keep-global-symbol='intercube_*' $@

$(BUILD)/libintercube.a: $(BUILD)/libintercube.o
	$(AR) rcs $@ $<

$(BUILD)/libintercube.so: $(BUILD)/libintercube.o
	$(MPICC) -shared -Wl,-soname,$(SONAME) $(CFLAGS) $(LDFLAGS) -o $@ $< -lm -ldl -lrt
	ln -sf $(@F) $(@D)/$(SONAME)

$(BUILD)/include/intercube.h: libintercube/intercube.h
$(BUILD)/include/headroom.h: harness/user/headroom.h
$(BUILD)/include/intercube.h $(BUILD)/include/headroom.h:
	@mkdir -p $(@D)
	cp $< $@

# SimGrid has an MPI of its own, so whatever a worker may run is compiled once more against it. The
# vector loops know no MPI, and are shared with the program. So are libfabric's callers, whose
# headers clash with SimGrid's.
SIMGRID ?= $(if $(shell command -v smpicc),yes,no)
SIMULATED_SOURCES := benchmarks/simulated.c $(wildcard harness/user/replay/smpi/*.c) $(filter-out $(SIMD_SOURCES) $(LEFT_OUT) \
  $(wildcard transports/*fabric*.c), \
  $(filter benchmarks/% kernels/% libintercube/% transports/% harness/api/% harness/bounds/% harness/measure/% \
    harness/network/% $(addprefix harness/user/,declared.c kernel_adapter.c kernel_profile.c user_benchmarks.c) \
    common/clock.c common/build.c,$(ALL_SOURCES)))
SIMULATED_OBJECTS := $(SIMULATED_SOURCES:%.c=$(BUILD)/simgrid/%.o)
all: $(if $(filter no,$(SIMGRID)),,$(BUILD)/headroom-simgrid)

$(BUILD)/simgrid/%.o: %.c $(BUILD)/settings | $(BUILD)/build_facts.h
	@mkdir -p $(@D)
	smpicc $(SOURCE_FLAGS) -fvisibility=hidden -DSMPI_NO_OVERRIDE_MALLOC $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/simgrid/rest.a: $(filter-out $(SIMULATED_SOURCES:%.c=$(BUILD)/%.o),$(OBJECTS))
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) qcs $@ $^

$(BUILD)/headroom-simgrid: $(SIMULATED_OBJECTS) $(BUILD)/simgrid/rest.a
	smpicc -fopenmp -Wl,--strip-debug $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

examples: $(BUILD)/examples/heat_slabs $(BUILD)/examples/heat_columns $(BUILD)/examples/jacobi

$(BUILD)/examples/jacobi: examples/jacobi.c
	@mkdir -p $(@D)
	$(MPICC) -Wall -Wextra $(CFLAGS) $(LDFLAGS) -o $@ $<

$(BUILD)/examples/%: examples/%.c examples/heat.h $(BUILD)/libintercube.a $(BUILD)/include/intercube.h
	@mkdir -p $(@D)
	$(MPICC) -Wall -Wextra -I$(BUILD)/include $(CFLAGS) $(LDFLAGS) -o $@ $< $(BUILD)/libintercube.a -lm -ldl -lrt

$(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

define simd_rule
$(BUILD)/%.$(1).o: %.simd.c $(BUILD)/settings
	@mkdir -p $$(@D)
	$$(COMPILE) $$(SIMD_$(1)) -c -o $$@ $$<
endef
$(foreach set,$(SIMD_SETS),$(eval $(call simd_rule,$(set))))

$(BUILD)/benchmarks/catalog.o: $(wildcard benchmarks/suites/* benchmarks/programs/*)
$(BUILD)/harness/output/figures/figure.o: $(wildcard plots/*)
$(BUILD)/harness/output/report/report.o: harness/output/report/head.html
$(BUILD)/kernels/offload/launches.o $(BUILD)/kernels/offload/ceilings.o: $(wildcard kernels/offload/*.cl)
$(BUILD)/common/build.o: $(BUILD)/build_facts.h

# These two are rewritten only when their text changes, so that only then does anything rebuild.
shell_quote = '$(subst ','\'',$(1))'
c_define = $(call shell_quote,$(HASH)define BUILD_$(1) "$(subst ",\",$(subst \,\\,$(2)))")
HASH := \#
update = @mkdir -p $(@D); printf '%s\n' $(1) >$@.$$$$; cmp -s $@.$$$$ $@ || mv $@.$$$$ $@; rm -f $@.$$$$

# Linking with -Ofast counts too: the libraries would change the arithmetic of whoever loads them.
$(BUILD)/settings: FORCE
	@mkdir -p $(@D); $(MPICC) $(SOURCE_FLAGS) -O2 $(CPPFLAGS) $(filter-out -O0,$(CFLAGS)) $(if $(filter -Ofast -ffast-math,$(CFLAGS) $(LDFLAGS)),-ffast-math) -fno-lto \
	  $(if $(filter no,$(PAPI)),,-DWITH_PAPI) $(if $(filter no,$(FABRIC)),,-DWITH_FABRIC) -c -o $@.$$$$.o packaging/requirements.c && rm -f $@.$$$$.o
	$(call update,$(call shell_quote,$(COMPILE) $(SIMD_512) $(LDFLAGS) $(LIBRARIES) $(MPIEXEC) $(FABRIC) $(OPENCL)))

$(BUILD)/build_facts.h: FORCE
	$(call update,$(call c_define,VERSION,$(VERSION)) $(call c_define,COMMIT,$(COMMIT)) \
	  $(call c_define,MPICC,$(MPICC)) $(call c_define,MPIEXEC,$(MPIEXEC)) \
	  $(call c_define,FLAGS,$(strip $(CPPFLAGS) $(CFLAGS))))

clean:
	rm -rf $(BUILD)

include libintercube/bindings/bindings.mk
include packaging/packaging.mk
-include tests/tests.mk
-include $(OBJECTS:.o=.d) $(PROFILE_OBJECTS:.o=.d) $(PROFILE_SOURCES:%.c=$(BUILD)/%.d) $(SIMULATED_OBJECTS:.o=.d) $(BUILD)/benchmarks/main.d
