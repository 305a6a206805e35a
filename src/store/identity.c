/*
 * A run's uid is a digest of its commit, machine, benchmark, stated date and contents, and of its
 * ordinal among identical runs of its input. Databases hold these uids, so the digest's bytes are
 * part of the format and never change.
 */
#include "internal.h"

#include "perfhist/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define UID_DIGITS 16
#define MD5_BYTES 16

G_STATIC_ASSERT(sizeof(void *) >= sizeof(int64_t)); /* uids are the keys of hash tables */

struct PhIdentities {
    GChecksum *checksum;
    GString *bytes;     /* that are being digested */
    GArray *sorted;     /* the run's values by name, as their order means nothing */
    GHashTable *seen;   /* a set of uids, at half the memory of a table of counts */
    GHashTable *copies; /* a uid to the number of times that it has come again */
};

PhPortableId ph_id_format(char mark, int64_t uid)
{
    PhPortableId id;
    g_snprintf(id.text, sizeof id.text, "%c%016" PRIx64, mark, (uint64_t)uid);
    return id;
}

bool ph_id_parse(const char *text, char mark, int64_t *uid)
{
    if (!text || *text != mark || strlen(text + 1) != UID_DIGITS ||
        !ph_text_is_hex(text + 1, UID_DIGITS))
        return false;
    *uid = (int64_t)g_ascii_strtoull(text + 1, NULL, 16);
    return true;
}

PhIdentities *ph_identities_new(void)
{
    PhIdentities *identities = g_new(PhIdentities, 1);
    *identities = (PhIdentities){
        .checksum = g_checksum_new(G_CHECKSUM_MD5),
        .bytes = g_string_new(NULL),
        .sorted = g_array_new(FALSE, FALSE, sizeof(const PhValue *)),
        .seen = g_hash_table_new(NULL, NULL),
        .copies = g_hash_table_new(NULL, NULL),
    };
    return identities;
}

void ph_identities_free(PhIdentities *identities)
{
    g_checksum_free(identities->checksum);
    g_string_free(identities->bytes, TRUE);
    g_array_unref(identities->sorted);
    g_hash_table_unref(identities->seen);
    g_hash_table_unref(identities->copies);
    g_free(identities);
}

static void add_text(GString *bytes, const char *text)
{
    g_string_append_len(bytes, text, (gssize)strlen(text) + 1);
}

static void add_integer(GString *bytes, int64_t integer)
{
    const int64_t little_endian = GINT64_TO_LE(integer);
    g_string_append_len(bytes, (const char *)&little_endian, sizeof little_endian);
}

static int by_metric(const void *a, const void *b)
{
    return strcmp((*(const PhValue *const *)a)->metric, (*(const PhValue *const *)b)->metric);
}

static void add_values(PhIdentities *identities, const GArray *values)
{
    GArray *sorted = g_array_set_size(identities->sorted, values->len);
    for (guint i = 0; i < values->len; i++)
        g_array_index(sorted, const PhValue *, i) = &g_array_index(values, PhValue, i);
    g_array_sort(sorted, by_metric);
    for (guint i = 0; i < sorted->len; i++) {
        const PhValue *value = g_array_index(sorted, const PhValue *, i);
        add_text(identities->bytes, value->metric);
        add_text(identities->bytes, value->unit);
        add_text(identities->bytes, value->setup);
        add_integer(identities->bytes, value->number.whole); /* or the bits of the double */
    }
}

/* Only a run without values is told by its profile, as paths depend on where it is ingested. */
static void add_profile(GString *bytes, const GArray *profile)
{
    for (guint i = 0; i < profile->len; i++) {
        const PhCost *cost = &g_array_index(profile, PhCost, i);
        add_text(bytes, cost->function);
        add_integer(bytes, cost->count);
    }
}

static int64_t digest(PhIdentities *identities)
{
    guint8 sum[MD5_BYTES];
    gsize length = sizeof sum;
    g_checksum_reset(identities->checksum);
    g_checksum_update(identities->checksum, (const guchar *)identities->bytes->str,
                      (gssize)identities->bytes->len);
    g_checksum_get_digest(identities->checksum, sum, &length);
    int64_t uid = 0;
    memcpy(&uid, sum, sizeof uid);
    return GINT64_FROM_LE(uid);
}

int64_t ph_identities_next(PhIdentities *identities, const PhRun *run, bool *was_stated)
{
    int64_t uid = 0;
    *was_stated = ph_id_parse(run->id, PH_RUN_MARK, &uid) &&
                  g_hash_table_add(identities->seen, GSIZE_TO_POINTER(uid));
    if (*was_stated)
        return uid;

    GString *bytes = g_string_truncate(identities->bytes, 0);
    add_text(bytes, run->commit);
    add_text(bytes, run->machine);
    add_text(bytes, run->benchmark);
    add_integer(bytes, run->date);
    add_values(identities, run->values);
    if (run->values->len == 0)
        add_profile(bytes, run->profile);
    uid = digest(identities);
    if (g_hash_table_add(identities->seen, GSIZE_TO_POINTER(uid)))
        return uid;

    const gsize ordinal =
        GPOINTER_TO_SIZE(g_hash_table_lookup(identities->copies, GSIZE_TO_POINTER(uid))) + 1;
    g_hash_table_insert(identities->copies, GSIZE_TO_POINTER(uid), GSIZE_TO_POINTER(ordinal));
    add_integer(bytes, (int64_t)ordinal);
    return digest(identities);
}
