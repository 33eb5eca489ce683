#include "harness/records/run.h"

static bool has_bind(const void *owner)
{
    return ((const struct launch_binding *)owner)->bind != NULL;
}

static const struct codec_field BINDING_FIELDS[] = {
    {FIELD_AS(struct launch_binding, ranks, &RANK_BINDINGS_CODEC)},
    {FIELD(struct launch_binding, mpi_library)},
    {FIELD(struct launch_binding, threads)},
    {FIELD(struct launch_binding, bind), .only_if = has_bind},
    {0}};
const struct codec LAUNCH_BINDING_CODEC = STRUCT_CODEC(struct launch_binding, BINDING_FIELDS);

static const struct codec_field RESUMPTION_FIELDS[] = {
    {FIELD(struct resumption, time)},        {FIELD(struct resumption, host)},
    {FIELD(struct resumption, hosts)},       {FIELD(struct resumption, job_id)},
    {FIELD(struct resumption, environment)}, {0}};

static const struct codec_field IMPORTED_FIELDS[] = {
    {FIELD(struct imported_file, file), .is_required = true},
    {FIELD(struct imported_file, sha256)},
    {0}};

/* It cannot ask the count, which json_file_write hides while it writes the other fields. */
static bool was_measured(const void *owner)
{
    return ((const struct run *)owner)->imported.items == NULL;
}

#define MEASURED(member) FIELD(struct run, member), .only_if = was_measured
static const struct codec_field RUN_FIELDS[] = {
    {FIELD(struct run, format)},
    {FIELD(struct run, completed)},
    {FIELD(struct run, started)},
    {FIELD(struct run, finished)},
    {FIELD(struct run, command)},
    {MEASURED(seed)},
    {STRUCT_LIST(struct run, resumed, RESUMPTION_FIELDS), .only_if = was_measured},
    {FIELD_AS(struct run, build, &BUILD_CODEC)},
    {MEASURED(mpi_library)},
    {MEASURED(launcher)},
    {MEASURED(host)},
    {MEASURED(hosts)},
    {MEASURED(job_id)},
    {MEASURED(modules)},
    {MEASURED(kernel)},
    {MEASURED(governor)},
    {MEASURED(huge_pages)},
    {FIELD_AS(struct run, topology, CODEC(POINTER_CODEC(&NODE_TOPOLOGY_CODEC))),
     .only_if = was_measured},
    {MEASURED(environment)},
    {FIELD_AS(struct run, node_kinds, &NODE_KINDS_CODEC), .only_if = was_measured},
    {FIELD_AS(struct run, bindings, CODEC(LIST_CODEC(&LAUNCH_BINDING_CODEC))),
     .only_if = was_measured},
    {MEASURED(pairing)},
    {FIELD(struct run, identical_cases), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct run, tags)},
    {STRUCT_LIST(struct run, imported, IMPORTED_FIELDS), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct run, cases, &CASES_CODEC)},
    {0}};

/* The format comes first, since a newer one may have fields that would read as damaged. */
static bool read_run(const struct codec *codec, struct arena *arena, const json_t *json,
                     void *value, struct error *error)
{
    const double format = json_number_value(json_object_get(json, "format"));
    if (format > RUN_FORMAT)
        return FAIL(error, "it has format %.0f, and this headroom reads up to %d: use a newer one",
                    format, RUN_FORMAT);
    if (format < 1 || !json_is_array(json_object_get(json, "cases")))
        return FAIL(error, "it was not written by headroom");
    return codec_read_struct(codec, arena, json, value, error);
}

const struct codec RUN_CODEC = {sizeof(struct run), codec_write_struct, read_run,
                                .fields = RUN_FIELDS};
