#include "harness/api/conditions.h"

static const struct codec_field RANK_FIELDS[] = {
    {FIELD(struct worst_rank, host)}, {FIELD(struct worst_rank, cpu)}, {0}};
static const struct codec RANK_CODEC = STRUCT_CODEC(struct worst_rank, RANK_FIELDS);

static const struct codec_field LOST_FIELDS[] = {
    {FIELD(struct lost_time, seconds)},
    {FIELD(struct lost_time, quota_cores), .if_zero = ZERO_IS_ABSENT},
    {FIELDS_OF(struct lost_time, rank, &RANK_CODEC)},
    {0}};

static const struct codec_field PAGE_FIELDS[] = {
    {FIELD_NAMED("asked_bytes", struct page_conditions, usage.asked_bytes, &NUMBER_CODEC)},
    {FIELD_NAMED("obtained_bytes", struct page_conditions, usage.obtained_bytes, &NUMBER_CODEC)},
    {FIELDS_OF(struct page_conditions, rank, &RANK_CODEC)},
    {0}};

static const struct codec_field PROCESSOR_FIELDS[] = {{FIELD(struct processor_clock, governor)},
                                                      {FIELD(struct processor_clock, hertz)},
                                                      {FIELD(struct processor_clock, min_hertz)},
                                                      {FIELD(struct processor_clock, max_hertz)},
                                                      {0}};

static const struct codec_field CLOCK_FIELDS[] = {
    {FIELDS_OF(struct clock_conditions, clock,
               CODEC(STRUCT_CODEC(struct processor_clock, PROCESSOR_FIELDS)))},
    {FIELDS_OF(struct clock_conditions, rank, &RANK_CODEC)},
    {0}};

static const struct codec_field PATH_FIELDS[] = {
    {FIELD(struct mpi_path, latency)},
    {FIELD(struct mpi_path, rate)},
    {FIELD(struct mpi_path, bytes)},
    {FIELD(struct mpi_path, tcp_bytes)},
    {FIELD_AS(struct mpi_path, port, CODEC(POINTER_CODEC(&PORT_CODEC)))},
    {FIELD(struct mpi_path, shares_memory)},
    {FIELD(struct mpi_path, uses_psm3), .if_zero = ZERO_IS_ABSENT},
    {0}};

static const struct codec_field PATHS_FIELDS[] = {
    {OPTIONAL_STRUCT(struct mpi_paths, within_node, PATH_FIELDS)},
    {OPTIONAL_STRUCT(struct mpi_paths, between_nodes, PATH_FIELDS)},
    {OPTIONAL_STRUCT(struct mpi_paths, bare_memory, PATH_FIELDS)},
    {0}};
const struct codec MPI_PATHS_CODEC = STRUCT_CODEC(struct mpi_paths, PATHS_FIELDS);

static const struct codec_field FILLING_FIELDS[] = {
    {FIELD(struct package_filling, host)},
    {FIELD(struct package_filling, ranks)},
    {FIELD(struct package_filling, packages)},
    {FIELD(struct package_filling, max_ranks_on_package)},
    {0}};

static const struct codec_field CONDITIONS_FIELDS[] = {
    {FIELD(struct conditions, seconds)},
    {FIELD(struct conditions, widest_simd)},
    {OPTIONAL_STRUCT(struct conditions, clock, CLOCK_FIELDS)},
    {OPTIONAL_STRUCT(struct conditions, runqueue, LOST_FIELDS)},
    {OPTIONAL_STRUCT(struct conditions, steal, LOST_FIELDS)},
    {OPTIONAL_STRUCT(struct conditions, throttling, LOST_FIELDS)},
    {OPTIONAL_STRUCT(struct conditions, huge_pages, PAGE_FIELDS)},
    {FIELD_AS(struct conditions, ports, &PORTS_CODEC)},
    {OPTIONAL_STRUCT(struct conditions, mpi, PATHS_FIELDS)},
    {OPTIONAL_STRUCT(struct conditions, binding, FILLING_FIELDS)},
    {0}};
const struct codec CONDITIONS_CODEC = STRUCT_CODEC(struct conditions, CONDITIONS_FIELDS);
