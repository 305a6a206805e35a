/*
 * The digests from which runs and batches get their ids. Databases hold them, so their bytes are
 * part of the format and never change.
 *
 * A run's contents are its commit, machine, benchmark, stated date and values. Its digest chains
 * these onto the digest of the run before it in its input, so two inputs share digests for as long
 * as they agree. Its uid also depends on the input's last digest, so inputs that merely start alike
 * share no uid.
 */
#include "internal.h"

#include "perfhist/text.h"

#include <stdlib.h>

#define UID_DIGITS 16
#define MD5_BYTES 16

struct PhDigest {
    GChecksum *checksum;
    GString *bytes; /* the run's contents */
    GArray *sorted; /* its values by name, as their order means nothing */
};

PhPortableId ph_id_format(char mark, int64_t uid)
{
    PhPortableId id = {{mark}};
    uint64_t rest = (uint64_t)uid;
    for (size_t digit = UID_DIGITS; digit > 0; digit--, rest /= 16)
        id.text[digit] = "0123456789abcdef"[rest % 16];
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

PhDigest *ph_digest_new(void)
{
    PhDigest *digest = g_new(PhDigest, 1);
    *digest = (PhDigest){
        .checksum = g_checksum_new(G_CHECKSUM_MD5),
        .bytes = g_string_new(NULL),
        .sorted = g_array_new(FALSE, FALSE, sizeof(const PhValue *)),
    };
    return digest;
}

void ph_digest_free(PhDigest *digest)
{
    g_checksum_free(digest->checksum);
    g_string_free(digest->bytes, TRUE);
    g_array_unref(digest->sorted);
    g_free(digest);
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

static void add_values(PhDigest *digest, const GArray *values)
{
    GArray *sorted = g_array_set_size(digest->sorted, values->len);
    for (guint i = 0; i < values->len; i++)
        g_array_index(sorted, const PhValue *, i) = &g_array_index(values, PhValue, i);
    g_array_sort(sorted, by_metric);
    for (guint i = 0; i < sorted->len; i++) {
        const PhValue *value = g_array_index(sorted, const PhValue *, i);
        add_text(digest->bytes, value->metric);
        add_text(digest->bytes, value->unit);
        add_text(digest->bytes, value->setup);
        add_integer(digest->bytes, value->number.whole); /* or the bits of the double */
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

static int64_t md5_of_bytes(PhDigest *digest)
{
    g_checksum_reset(digest->checksum);
    g_checksum_update(digest->checksum, (const guchar *)digest->bytes->str,
                      (gssize)digest->bytes->len);
    guint8 sum[MD5_BYTES];
    gsize length = sizeof sum;
    g_checksum_get_digest(digest->checksum, sum, &length);
    int64_t start = 0;
    memcpy(&start, sum, sizeof start);
    return GINT64_FROM_LE(start);
}

int64_t ph_digest_text(PhDigest *digest, const char *text)
{
    g_string_assign(digest->bytes, text);
    return md5_of_bytes(digest);
}

int64_t ph_digest_format_1_uid(PhDigest *digest, const PhRun *run, int64_t ordinal)
{
    GString *bytes = g_string_truncate(digest->bytes, 0);
    add_text(bytes, run->commit);
    add_text(bytes, run->machine);
    add_text(bytes, run->benchmark);
    add_integer(bytes, run->date);
    add_values(digest, run->values);
    if (run->values->len == 0)
        add_profile(bytes, run->profile);
    if (ordinal > 0)
        add_integer(bytes, ordinal);
    return md5_of_bytes(digest);
}

int64_t ph_digest_contents(PhDigest *digest, const PhRun *run)
{
    return ph_digest_format_1_uid(digest, run, 0);
}

/* The finalizer of SplitMix64: a bijection in which every bit affects every other. */
static int64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int64_t)(bits ^ bits >> 31);
}

/* Undoes each step of scramble(). The factors are the inverses of its own, modulo 2^64. */
static uint64_t unscramble(uint64_t bits)
{
    bits = (bits ^ bits >> 31 ^ bits >> 62) * UINT64_C(0x319642b2d24d8ec3);
    bits = (bits ^ bits >> 27 ^ bits >> 54) * UINT64_C(0x96de1b173f119089);
    return bits ^ bits >> 30 ^ bits >> 60;
}

int64_t ph_digest_chain(int64_t before, int64_t next)
{
    return scramble((uint64_t)scramble((uint64_t)before) + (uint64_t)next);
}

int64_t ph_digest_unchain(int64_t whole, int64_t last)
{
    return (int64_t)unscramble(unscramble((uint64_t)whole) - (uint64_t)last);
}

/* The terms are independent of each other, so the processor works on several at once. */
uint64_t ph_checksum(const void *bytes, size_t size)
{
    g_assert(size % sizeof(uint64_t) == 0);
    uint64_t sum = 0;
    for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + offset, sizeof word);
        sum += (uint64_t)ph_digest_chain((int64_t)offset, (int64_t)GUINT64_FROM_LE(word));
    }
    return GUINT64_TO_LE(sum);
}

int64_t ph_run_uid(int64_t digest, int64_t last_digest)
{
    return digest ^ scramble((uint64_t)last_digest);
}
