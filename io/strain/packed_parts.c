/* One file's parts as bytes without addresses, for other processes of the same program: their
 * number, then for each a head, its object and its channel. */
#include <string.h>

#include "io/strain/file.h"

static const cs_strain_format *const formats[] = {&cs_hdf_strain_format, &cs_text_strain_format,
                                                  &cs_frame_strain_format};

typedef struct {
    cs_strain_part part; /* its addresses are set again */
    int64_t format;
} packed_head;

static size_t padded(size_t size) {
    return (size + sizeof(int64_t) - 1) / sizeof(int64_t) * sizeof(int64_t);
}

static cs_status append(cs_packed_parts *packed, const void *bytes, size_t size) {
    CS_TRY(CS_GROW_HOST_ARRAY(packed->pool, packed->bytes, packed->size + padded(size)));
    if (size > 0)
        memcpy(packed->bytes + packed->size, bytes, size);
    packed->size += padded(size);
    return CS_OK;
}

cs_status cs_parts_pack(const cs_strain_part *parts, int64_t count, cs_packed_parts *packed) {
    CS_TRY(append(packed, &count, sizeof count));
    for (int64_t i = 0; i < count; i++) {
        packed_head head = {parts[i], 0};
        while (head.format + 1 < CS_COUNT_OF(formats) && formats[head.format] != parts[i].format)
            head.format++;
        CS_TRY(append(packed, &head, sizeof head));
        CS_TRY(append(packed, parts[i].object, parts[i].object_size));
        CS_TRY(append(packed, parts[i].channel, strlen(parts[i].channel) + 1));
    }
    return CS_OK;
}

static const void *take(const uint8_t **bytes, size_t size) {
    const void *taken = *bytes;
    *bytes += padded(size);
    return taken;
}

cs_status cs_parts_unpack(const uint8_t *bytes, const char *path, cs_strain_listing *listing) {
    for (int64_t left = *(const int64_t *)take(&bytes, sizeof left); left > 0; left--) {
        const packed_head *head = take(&bytes, sizeof *head);
        cs_strain_part part = head->part;
        part.name = path;
        part.format = formats[head->format];
        part.object = take(&bytes, part.object_size);
        part.channel = take(&bytes, strlen((const char *)bytes) + 1);
        CS_TRY(cs_strain_listing_add(listing, part));
    }
    return CS_OK;
}
